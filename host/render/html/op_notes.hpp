// What the page shows of the chosen op.
#pragma once

#include "host/query/ops/input.hpp"
#include "host/query/report/op.hpp"
#include "host/render/html/call_flow.hpp"
#include "host/render/html/json.hpp"
#include "host/render/html/launch_figures.hpp"

namespace opstamp::page {

// Adds `notes`, by row, and the `tensors` that they name. Ops with findings and then the longest come first,
// until `max_bytes` are used.
void add_op_notes(Json& page, std::span<const report::Op> ops, const report::Peaks& peaks, const Input& input,
                  const LaunchCollector& launches, const CallFlow& flow, size_t max_bytes);

}  // namespace opstamp::page
