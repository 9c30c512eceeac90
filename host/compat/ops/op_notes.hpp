// What the HTML report shows of the chosen op.
#pragma once

#include "host/compat/ops/call_flow.hpp"
#include "host/compat/ops/report.hpp"
#include "host/render/html/json.hpp"

namespace opstamp::page {

class LaunchCollector;

// Adds `notes`, by row, and the `tensors` that they name. Ops with findings and then the longest come first,
// until `max_bytes` are used.
void add_op_notes(Json& page, std::span<const report::Op> ops, const report::Peaks& peaks, const Input& input,
                  const LaunchCollector& launches, const CallFlow& flow, size_t max_bytes);

}  // namespace opstamp::page
