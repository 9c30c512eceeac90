// The HTML report's waits, critical paths, buffers and traffic. web/report/data.js gives their types.
#pragma once

#include "host/query/ops/common_clock.hpp"
#include "host/render/html/json.hpp"

namespace opstamp::page {

// Null if there are none. `cuts` gets a sentence if some are left out.
Json waits_json(const Ops& ops, const CommonClock& clock, std::vector<std::string>& cuts);

}  // namespace opstamp::page
