#include "host/query/diff/side.hpp"

#include <fmt/format.h>

#include <set>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/query/diff/launch_zones.hpp"
#include "host/query/diff/noise.hpp"
#include "host/query/report/report.hpp"

namespace opstamp {
namespace {

std::string input_shapes(const OpDescription& description) {
  std::string text;
  for (const OpTensor& tensor : description.inputs) {
    for (size_t axis = 0; axis < tensor.logical.size(); ++axis) {
      const std::optional<uint64_t>& size = tensor.logical.at(axis);
      if (!size) continue;
      if (!text.empty()) text += axis == 0 ? ", " : "x";
      text += std::to_string(*size);
    }
  }
  return text;
}

ComparedOp compared_op(const Ops& ops, size_t row) {
  const OpDescription& description = ops.description(row);
  return {&ops, row, ops.name[row].empty() ? "(unnamed)" : printable(ops.name[row]),
          input_shapes(description),
          std::hash<std::string>()(description.attributes) + ops.cores.or_zero(row)};
}

std::vector<std::string> findings_in(const Loaded& input, bool are_errors) {
  const Findings& findings = input.profile.findings;
  std::vector<std::string> errors;
  for (const Finding& finding : findings.all()) {
    if (findings.is_error(finding.kind) == are_errors)
      errors.push_back(fmt::format("{}: {}", name_of(finding.kind), printable(finding.message)));
  }
  return errors;
}

// A row that looks like an op's capture into a trace, but has no replay, may be a launch that lost its times.
void want_unreplayed_recordings(const Ops& ops, std::vector<bool>& is_wanted) {
  std::set<std::optional<uint64_t>> replayed;
  for (size_t row = 0; row < ops.size(); ++row) {
    if (ops.replay.or_zero(row) != 0) replayed.insert(ops.op_id[row]);
  }
  for (size_t row = 0; row < ops.size(); ++row) {
    if (ops.is_recording.or_zero(row) && !replayed.contains(ops.op_id[row])) is_wanted[row] = true;
  }
}

}  // namespace

std::string ComparedOp::id() const { return ops->op_id[row] ? std::to_string(ops->op_id.or_zero(row)) : ""; }

LaunchTime ComparedOp::in_run(size_t run) const {
  return run == 0 ? LaunchTime{ops->kernel_ns[row], ops->gap_ns[row]} : other_runs.at(run - 1);
}

std::vector<double> ComparedOp::kernel_samples() const {
  std::vector<double> samples;
  for (size_t run = 0; run <= other_runs.size(); ++run) {
    if (const std::optional<double> ns = in_run(run).kernel_ns) samples.push_back(*ns);
  }
  return samples;
}

std::optional<double> ComparedOp::kernel_ns() const {
  if (other_runs.empty()) return ops->kernel_ns[row];
  const std::vector<double> samples = kernel_samples();
  return samples.empty() ? std::nullopt : std::optional(median_of(samples));
}

bool ComparedOp::has_impossible_time() const {
  return !ops->kernel_ns[row] && report::contains(ops->findings[row], name_of(FindingKind::kImpossibleTime));
}

ComparedSide load_side(const std::filesystem::path& path, const InputOptions& options,
                       const report::WindowOptions& window) {
  ComparedSide side;
  LaunchZones zones(side.zones);
  Loaded input = load(path, {.folds = {&zones}}, options);
  side.file = printable(input.file.string());
  side.ns_per_cycle = 1000.0 / mhz_of(input.profile.run.chip);
  side.ids_checked = input.profile.ids_checked;
  side.lost_markers = input.profile.lost_markers;
  side.errors = findings_in(input, true);
  side.warnings = findings_in(input, false);
  std::vector<bool> is_wanted(input.ops.size());
  std::vector<report::Line> lines = report::lines_in_order(input, {}, 0, 0);
  if (window.start || window.end) at_place(side.file, [&] { report::cut_window(lines, window); });
  for (const report::Line& line : lines) is_wanted[line.row] = line.kind() == OpKind::kDevice;
  if (!window.start && !window.end) want_unreplayed_recordings(input.ops, is_wanted);
  side.table = std::make_shared<Ops>(std::move(input.ops));
  const Ops& ops = *side.table;
  for (size_t row = 0; row < ops.size(); ++row) {
    if (!is_wanted[row]) continue;
    ComparedOp& op = side.ops.emplace_back(compared_op(ops, row));
    if (const auto serial = ops.serial[row]) op.zones = zones.take(*serial, op.device());
  }
  if (side.ops.empty() && side.errors.empty()) throw Error(side.file + ": there is no device op to compare");
  return side;
}

}  // namespace opstamp
