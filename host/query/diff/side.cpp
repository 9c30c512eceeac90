#include "host/query/diff/side.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/query/diff/launch_zones.hpp"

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

std::vector<std::string> errors_in(const Loaded& input) {
  const Findings& findings = input.profile.findings;
  std::vector<std::string> errors;
  for (const Finding& finding : findings.all()) {
    if (findings.is_error(finding.kind))
      errors.push_back(fmt::format("{}: {}", name_of(finding.kind), printable(finding.message)));
  }
  return errors;
}

}  // namespace

std::string ComparedOp::id() const { return ops->op_id[row] ? std::to_string(ops->op_id.or_zero(row)) : ""; }

std::optional<double> ComparedOp::kernel_ns() const { return ops->kernel_ns[row]; }

ComparedSide load_side(const std::filesystem::path& path, const InputOptions& options) {
  ComparedSide side;
  LaunchZones zones(side.zones);
  Loaded input = load(path, {.folds = {&zones}}, options);
  side.file = printable(input.file.string());
  side.ns_per_cycle = 1000.0 / mhz_of(input.profile.run.chip);
  side.ids_checked = input.profile.ids_checked;
  side.lost_markers = input.profile.lost_markers;
  side.errors = errors_in(input);
  side.table = std::make_shared<Ops>(std::move(input.ops));
  const Ops& ops = *side.table;
  for (size_t row = 0; row < ops.size(); ++row) {
    if (ops.kind(row) != OpKind::kDevice) continue;
    ComparedOp& op = side.ops.emplace_back(compared_op(ops, row));
    if (const auto serial = ops.serial[row]) op.zones = zones.take(*serial, op.device());
  }
  if (side.ops.empty() && side.errors.empty()) throw Error(side.file + ": there is no device op to compare");
  return side;
}

}  // namespace opstamp
