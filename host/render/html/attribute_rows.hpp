// An ATTRIBUTES cell of tt-metal's, as rows that can be read.
#pragma once

#include "host/base/op_details.hpp"

namespace opstamp::page {

// A value such as "Config(a=1;b=2)" gives a row for its type, and then the rows "name.a" and "name.b".
std::vector<Attribute> attribute_rows(std::string_view cell);

}  // namespace opstamp::page
