#include "host/query/zones/zone_report.hpp"

#include <fmt/core.h>

#include <map>
#include <tuple>
#include <utility>

#include "host/base/error.hpp"
#include "host/query/zones/collector.hpp"

namespace opstamp {
namespace {

using NamesByLaunch = std::map<std::pair<uint32_t, uint16_t>, std::string>;

class Grouper final : public ZoneCollector {
 public:
  Grouper(ZoneSelection& selection, NamesByLaunch names) : selection_(selection), names_(std::move(names)) {}

  void move_into(ZoneReport& report) {
    for (auto& [key, group] : groups_) report.groups.push_back(std::move(group));
    report.lost_markers = lost_markers_;
  }

 private:
  void restart() override {
    groups_.clear();
    op_numbers_.clear();
    lost_markers_ = 0;
  }

  void take(const OpRecord& op, const RiscRun& run, const ZoneTree& tree,
            const SiteTable& /*sites*/) override {
    const auto given = names_.find({op.launch.serial, op.device});
    const std::string& name = given == names_.end() ? op.launch.name : given->second;
    const RiscAddress& where = run.origin.where;
    if (tree.size() == 1 || !selection_.passes(name, op.launch.op_id, where)) return;
    const ZoneGrouping& by = selection_.grouping();
    const size_t op_number = by.op ? op_numbers_.try_emplace(name, op_numbers_.size()).first->second : 0;
    const RiscAddress place{by.device ? where.device : uint16_t{0}, by.core ? where.core : CoreCoord{},
                            by.risc ? where.risc : Risc::kBrisc};
    const auto [entry, is_new] = groups_.try_emplace({op_number, by.launch ? op.launch.serial : 0, place});
    if (is_new) entry->second.labels = labels_of(name, op.launch, where);
    entry->second.tree.add(tree);
    lost_markers_ += run.lost_markers;
  }

  std::vector<std::string> labels_of(const std::string& name, const Launch& launch,
                                     const RiscAddress& where) const {
    const ZoneGrouping& by = selection_.grouping();
    std::vector<std::string> labels;
    if (by.op || by.launch) labels.push_back("op " + name);
    if (by.launch) labels.push_back(fmt::format("id {}", value_of(launch.op_id)));
    if (by.launch && launch.replay != 0) labels.push_back(fmt::format("replay {}", launch.replay));
    if (by.device) labels.push_back(fmt::format("device {}", where.device));
    if (by.core) labels.push_back(fmt::format("core ({},{})", where.core.x, where.core.y));
    if (by.risc) labels.emplace_back(name_of(where.risc));
    return labels;
  }

  ZoneSelection& selection_;
  NamesByLaunch names_;
  std::map<std::string, size_t> op_numbers_;
  std::map<std::tuple<size_t, uint32_t, RiscAddress>, ZoneGroup> groups_;
  uint64_t lost_markers_ = 0;
};

}  // namespace

ZoneReport read_zones(const std::filesystem::path& path, ZoneSelection selection,
                      const InputOptions& options) {
  if (const auto [file, kind] = identify_input(path); kind == InputKind::kOpsCsv)
    throw Error(file.string() + ": an ops CSV has no zones; give a capture or a device log");
  // The names that --expect gives are known only after a pass, which is cheaper than a tree for each launch.
  NamesByLaunch names;
  if (!options.expect.empty() && selection.needs_names()) {
    const Ops ops = load_profile(path, std::vector<ProfileSink*>{}, options).ops;
    for (size_t row = 0; row < ops.size(); ++row) {
      if (ops.kind(row) == OpKind::kDevice)
        names[{ops.serial.or_zero(row), ops.device.or_zero(row)}] = ops.name[row];
    }
  }
  Grouper grouper(selection, std::move(names));
  Loaded input = load_profile(path, std::vector<ProfileSink*>{&grouper}, options);
  ZoneReport report{std::move(input.profile)};
  grouper.move_into(report);
  if (!report.groups.empty()) return report;
  std::string why = report.profile.run.profiled ? selection.why_nothing_passed()
                                                : "the run was made with --no-profile, so it has no zones";
  if (!report.profile.findings.ok()) why += "; it also has error findings, which opstamp decode lists";
  throw Error(fmt::format("{}: {}", input.file.string(), why));
}

}  // namespace opstamp
