#include "host/compat/ops/op_notes.hpp"

#include "host/compat/ops/op_rows.hpp"
#include "host/compat/ops/report_lines.hpp"
#include "host/compat/zones/trees.hpp"
#include "host/render/html/op_notes.hpp"

namespace opstamp::page {

void add_op_notes(Json& page, std::span<const report::Op> ops, const report::Peaks& peaks, const Input& input,
                  const LaunchCollector& launches, const CallFlow& flow, size_t max_bytes) {
  report::OpReport all = report::lines_for(ops);
  // Only the input's rows have their serials and details.
  const Ops rows = ops_of(input.rows, input.profile.run.chip);
  for (report::Line& line : all.ops) {
    if (line.row < rows.size()) line.ops = &rows;
  }
  const std::vector<report::Line> lines(all.ops.begin(), all.ops.end());
  std::string text = "{";
  append_op_notes(
      text, {lines, [&](size_t index) { return all.ops[index]; }, peaks, flow.calls(), launches.longest()},
      max_bytes);
  page.update(Json::parse(text + "}"));
}

}  // namespace opstamp::page
