// The call trees of report.html: one for each name of op on each kind of RISC, or each hart.
#pragma once

#include "host/render/html/json.hpp"
#include "host/store/store.hpp"

namespace opstamp::page {

// Null if the profile has no cycles by instruction. It adds a sentence to `cuts` if it leaves something out.
Json code_json(const Store& store, std::vector<std::string>& cuts);

}  // namespace opstamp::page
