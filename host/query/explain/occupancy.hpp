// How many pages each circular buffer holds, over time.
#pragma once

#include <functional>

#include "host/query/explain/survey.hpp"

namespace opstamp::explain {

struct Occupancy {
  CoreCoord core;
  uint32_t buffer = 0;
  uint64_t cycle = 0;
  uint64_t pages = 0;  // that are pushed and not popped. From markers, pushes less pops
};

// Each core's changes come in time order.
void each_occupancy(const Subject& subject, const std::function<void(const Occupancy&)>& visit);

}  // namespace opstamp::explain
