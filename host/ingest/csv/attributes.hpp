#pragma once

#include "host/base/op_details.hpp"

namespace opstamp {

// Splits an ATTRIBUTES cell, "{'name': 'value'; ...}". A cell in any other form is one attribute,
// "attributes".
std::vector<Attribute> parse_attributes(std::string_view cell);

}  // namespace opstamp
