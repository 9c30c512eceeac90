#include "host/query/diff/side.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/ingest/csv/ops_sheet.hpp"
#include "host/query/zones/collector.hpp"
#include "host/render/csv/ops_csv.hpp"

namespace opstamp {
namespace {

using Cells = std::vector<std::string>;

class LaunchZones final : public ZoneCollector {
 public:
  explicit LaunchZones(std::vector<NamedZone>& names) : names_(names) {}

  std::vector<ZoneTime> take_launch(const OpRow& row) {
    return std::move(launches_[{row.serial, row.device}]);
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

class OpColumns {
 public:
  explicit OpColumns(const OpsSheet& sheet) : sheet_(sheet) {
    for (size_t input = 0; axes_.size() == 4 * input; ++input) {
      for (const char axis : std::string_view("WZYX")) {
        SheetColumn column(sheet, fmt::format("INPUT_{}_{}_PAD[LOGICAL]", input, axis));
        if (!column.exists()) column = SheetColumn(sheet, fmt::format("INPUT_{}_{}", input, axis));
        if (column.exists()) axes_.push_back(column);
      }
    }
  }

  bool is_device_op(const Cells& row) const {
    const std::string type = in_capitals(type_.text(row));
    return type != "SIGNPOST" && type != "TT_DNN_CPU" && type != "PYTHON_FALLBACK";
  }

  DiffOp op(const Cells& row) const {
    std::optional<double> ns = kernel_.number(row);
    if (ns && (!std::isfinite(*ns) || *ns < 0)) ns.reset();
    return {.name = name_.text(row).empty() ? "(unnamed)" : printable(name_.text(row)),
            .shape = shape(row),
            .id = printable(id_.text(row)),
            .device = device_.count(row).value_or(0),
            .settings = std::hash<std::string_view>()(attributes_.text(row)) + cores_.count(row).value_or(0),
            .kernel_ns = ns};
  }

  // What an ops CSV remembers of the findings of the run that it came from.
  void add_errors(const Cells& row, const Findings& policy, std::vector<std::string>& errors) const {
    const std::string cell = in_capitals(findings_.text(row));
    for (size_t kind = 0; kind < kFindingTypes.size() && !cell.empty(); ++kind) {
      const std::string_view name = kFindingTypes.at(kind).name;
      if (!policy.is_error(static_cast<FindingKind>(kind)) ||
          cell.find(in_capitals(name)) == std::string::npos)
        continue;
      errors.push_back(printable(
          fmt::format("{}: in the FINDINGS cell of op {} \"{}\"", name, id_.text(row), name_.text(row))));
    }
  }

  uint64_t lost_markers(const Cells& row) const { return lost_.count(row).value_or(0); }

 private:
  std::string shape(const Cells& row) const {
    std::string text;
    for (size_t i = 0; i < axes_.size(); ++i) {
      std::string_view size = axes_[i].text(row);
      // "32[19]" is 19 padded to 32, and a spreadsheet may save 32 as 32.0.
      size.remove_prefix(size.find('[') + 1);
      size = size.substr(0, size.find_first_of("].,"));
      if (size.empty()) continue;
      if (!text.empty()) text += i % 4 == 0 ? ", " : "x";
      text += size;
    }
    return printable(text);
  }

  const OpsSheet& sheet_;
  SheetColumn name_{sheet_, "OP CODE"};
  SheetColumn type_{sheet_, "OP TYPE"};
  SheetColumn id_{sheet_, "GLOBAL CALL COUNT"};
  SheetColumn device_{sheet_, "DEVICE ID"};
  SheetColumn attributes_{sheet_, "ATTRIBUTES"};
  SheetColumn cores_{sheet_, "CORE COUNT"};
  SheetColumn kernel_{sheet_, "DEVICE KERNEL DURATION [ns]"};
  SheetColumn findings_{sheet_, "FINDINGS"};
  SheetColumn lost_{sheet_, "MARKERS LOST"};
  std::vector<SheetColumn> axes_;
};

void add_sheet_ops(const Input& input, DiffSide& side) {
  const OpColumns columns(input.read_sheet);
  for (const Cells& row : input.read_sheet.rows) {
    columns.add_errors(row, input.profile.findings, side.errors);
    side.lost_markers += columns.lost_markers(row);
    if (columns.is_device_op(row)) side.ops.push_back(columns.op(row));
  }
}

void add_streamed_ops(const Input& input, LaunchZones& zones, DiffSide& side) {
  // As text, a row is many times larger.
  constexpr size_t kRowsAtOnce = 1024;
  for (std::span<const OpRow> rest = input.rows; !rest.empty();) {
    const std::span<const OpRow> rows = rest.first(std::min(rest.size(), kRowsAtOnce));
    rest = rest.subspan(rows.size());
    const OpsSheet sheet = sheet_of(rows, input.profile.run.chip);
    const OpColumns columns(sheet);
    for (size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].type == OpRow::Type::kDevice)
        side.ops.emplace_back(columns.op(sheet.rows[i])).zones = zones.take_launch(rows[i]);
    }
  }
}

}  // namespace

DiffSide read_side(const std::filesystem::path& path, const InputOptions& options) {
  DiffSide side;
  LaunchZones zones(side.zones);
  const Input input = load_input(path, std::vector<ProfileSink*>{&zones}, options);
  const Profile& profile = input.profile;
  side.file = printable(input.file.string());
  side.ns_per_cycle = 1000.0 / profile.run.chip.clock_mhz;
  side.ids_checked = profile.ids_checked;
  side.lost_markers = profile.lost_markers;
  for (const Finding& finding : profile.findings.all()) {
    if (profile.findings.is_error(finding.kind))
      side.errors.push_back(fmt::format("{}: {}", name_of(finding.kind), printable(finding.message)));
  }
  if (input.kind == InputKind::kOpsCsv) add_sheet_ops(input, side);
  add_streamed_ops(input, zones, side);
  if (side.ops.empty() && side.errors.empty()) throw Error(side.file + ": there is no device op to compare");
  return side;
}

}  // namespace opstamp
