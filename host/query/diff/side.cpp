#include "host/query/diff/side.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/query/zones/collector.hpp"

namespace opstamp {
namespace {

class LaunchZones final : public ZoneCollector {
 public:
  explicit LaunchZones(std::vector<NamedZone>& names) : names_(names) {}

  std::vector<ZoneTime> take_launch(uint32_t serial, uint16_t device) {
    return std::move(launches_[{serial, device}]);
  }

 private:
  void restart() override {
    names_.clear();
    numbers_.clear();
    launches_.clear();
  }

  void take(const OpRecord& op, const RiscRun& run, const ZoneTree& tree, const SiteTable& sites) override {
    std::vector<ZoneTime>& times = launches_[{op.launch.serial, op.device}];
    std::vector<size_t> zones(tree.size());
    std::map<size_t, uint64_t> self_on_core;
    for (size_t i = 1; i < tree.size(); ++i) {
      const ZoneNode& node = tree[i];
      zones[i] = number_of(run.origin.where.risc, sites[node.site]);
      auto time = std::ranges::lower_bound(times, zones[i], {}, &ZoneTime::zone);
      if (time == times.end() || time->zone != zones[i]) time = times.insert(time, {zones[i]});
      // A zone inside another of its name is already in that one's total.
      size_t outer = node.parent;
      while (outer != ZoneTree::kRoot && zones[outer] != zones[i]) outer = tree[outer].parent;
      if (outer == ZoneTree::kRoot) time->total_cycles += node.raw.total() + node.passes.cycles;
      time->count += node.raw.count() + node.passes.count.value_or(0);
      const uint64_t self_cycles = node.self_cycles + node.passes.cycles;
      time->self_cycles += self_cycles;
      time->peak_self_cycles = std::max(time->peak_self_cycles, self_on_core[zones[i]] += self_cycles);
    }
  }

  size_t number_of(Risc risc, const Site& site) {
    const auto [entry, is_new] = numbers_.try_emplace({risc, site.name}, names_.size());
    if (is_new) {
      const std::string file = printable(site.file.substr(site.file.rfind('/') + 1));
      names_.push_back(
          {risc, printable(site.name), site.line == 0 ? "" : fmt::format("{}:{}", file, site.line)});
    }
    return entry->second;
  }

  std::vector<NamedZone>& names_;
  std::map<std::pair<Risc, std::string>, size_t> numbers_;
  std::map<std::pair<uint32_t, uint16_t>, std::vector<ZoneTime>> launches_;
};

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

std::string op_id_text(const Ops& ops, size_t row) {
  const std::optional<uint64_t> id = ops.op_id[row];
  return id ? std::to_string(*id) : "";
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
  // What an ops CSV remembers of the findings of the run that it came from.
  for (size_t row = 0; row < input.ops.size(); ++row) {
    for (const FindingKind kind : input.ops.listed_finding_kinds(row)) {
      if (!findings.is_error(kind)) continue;
      errors.push_back(fmt::format("{}: in the FINDINGS cell of op {} \"{}\"", name_of(kind),
                                   op_id_text(input.ops, row), printable(input.ops.name[row])));
    }
  }
  return errors;
}

}  // namespace

std::string ComparedOp::id() const { return op_id_text(*ops, row); }

std::optional<double> ComparedOp::kernel_ns() const {
  const std::optional<double> ns = ops->kernel_ns[row];
  return ns >= 0 ? ns : std::nullopt;
}

ComparedSide load_side(const std::filesystem::path& path, const InputOptions& options) {
  ComparedSide side;
  LaunchZones zones(side.zones);
  Loaded input = load_profile(path, std::vector<ProfileSink*>{&zones}, options);
  side.file = printable(input.file.string());
  side.ns_per_cycle = 1000.0 / input.profile.run.chip.clock_mhz;
  side.ids_checked = input.profile.ids_checked;
  side.lost_markers = input.profile.lost_markers;
  side.errors = errors_in(input);
  side.table = std::make_shared<Ops>(std::move(input.ops));
  const Ops& ops = *side.table;
  for (size_t row = 0; row < ops.size(); ++row) {
    if (input.kind == InputKind::kOpsCsv) side.lost_markers += ops.lost_markers.or_zero(row);
    if (ops.kind(row) != OpKind::kDevice) continue;
    ComparedOp& op = side.ops.emplace_back(compared_op(ops, row));
    if (const auto serial = ops.serial[row]) op.zones = zones.take_launch(*serial, op.device());
  }
  if (side.ops.empty() && side.errors.empty()) throw Error(side.file + ": there is no device op to compare");
  return side;
}

}  // namespace opstamp
