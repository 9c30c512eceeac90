#include "host/query/zones/zone_report.hpp"

#include <fmt/core.h>

#include <future>
#include <map>
#include <tuple>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/track_names.hpp"
#include "host/ingest/load.hpp"
#include "host/query/zones/tree_filler.hpp"
#include "host/query/zones/zone_waits.hpp"

namespace opstamp {
namespace {

class Grouper final : public Fold {
 public:
  explicit Grouper(ZoneSelection& selection) : selection_(selection) {}

  void launch(const Store& store, const OpRecord& op) override {
    // Below this, a thread costs more to start than it saves.
    constexpr uint64_t kLeastSharedMarkers = 200'000;
    selection_.learn(store.profile.run);
    chosen_.clear();
    uint64_t markers = 0;
    for (const RiscRun& run : op.runs) {
      if (!has_zone_figures(run) || !selection_.passes(op.launch.name, op.launch.op_id, run.origin.where))
        continue;
      chosen_.push_back({&run, &tree_for(op.launch, run.origin.where, store.profile.run)});
      markers += run.kept_markers;
      lost_markers_ += run.lost_markers;
    }
    if (chosen_.size() > 1 && markers >= kLeastSharedMarkers) {
      fill_on_two_threads(store, markers);
    } else {
      for (const auto& [run, tree] : chosen_)
        filler_.add(*tree, *run, store.profile.sites, store.profile.run.costs, &store.schedule);
    }
    for (const auto& [run, tree] : chosen_) add_waiting(*tree, *run, op.launch.serial, store);
  }

  void move_into(ZoneReport& report) {
    for (auto& [key, group] : groups_) {
      if (group.tree.size() > 1) report.groups.push_back(std::move(group));
    }
    report.lost_markers = lost_markers_;
  }

 private:
  struct Chosen {
    const RiscRun* run = nullptr;
    ZoneTree* tree = nullptr;
  };

  // The later runs go to trees of their own, which are added last, so that paths keep the order that one
  // thread gives them.
  void fill_on_two_threads(const Store& store, uint64_t markers) {
    const Profile& profile = store.profile;
    size_t ours = 1;
    for (uint64_t sum = chosen_[0].run->kept_markers; ours + 1 < chosen_.size(); ++ours) {
      if (2 * sum + chosen_[ours].run->kept_markers > markers) break;
      sum += chosen_[ours].run->kept_markers;
    }
    std::future<std::map<ZoneTree*, ZoneTree>> later = std::async([&] {
      TreeFiller filler;
      std::map<ZoneTree*, ZoneTree> trees;
      for (const auto& [run, tree] : std::span(chosen_).subspan(ours))
        filler.add(trees[tree], *run, profile.sites, profile.run.costs, &store.schedule);
      return trees;
    });
    for (const auto& [run, tree] : std::span(chosen_).first(ours))
      filler_.add(*tree, *run, profile.sites, profile.run.costs, &store.schedule);
    for (const auto& [tree, part] : later.get()) tree->add(part);
  }

  ZoneTree& tree_for(const Launch& launch, const RiscAddress& where, const RunInfo& run) {
    const ZoneGrouping& by = selection_.grouping();
    const size_t op_number =
        by.op ? op_numbers_.try_emplace(launch.name, op_numbers_.size()).first->second : 0;
    const RiscAddress place{by.device ? where.device : uint16_t{0}, by.core ? where.core : CoreCoord{},
                            by.risc ? where.risc : Risc::kBrisc};
    const auto [entry, is_new] = groups_.try_emplace({op_number, by.launch ? launch.serial : 0, place});
    if (is_new) entry->second.labels = labels_of(launch, where, run);
    if (by.launch) entry->second.op_id = launch.op_id;
    return entry->second.tree;
  }

  std::vector<std::string> labels_of(const Launch& launch, const RiscAddress& where,
                                     const RunInfo& run) const {
    const ZoneGrouping& by = selection_.grouping();
    std::vector<std::string> labels;
    if (by.op || by.launch) labels.push_back("op " + launch.name);
    if (by.launch) labels.push_back(fmt::format("id {}", value_of(launch.op_id)));
    if (by.launch && launch.replay != 0) labels.push_back(fmt::format("replay {}", launch.replay));
    if (by.device) labels.push_back(fmt::format("device {}", where.device));
    if (by.core) labels.push_back(name_of(where.core, run));
    if (by.risc)
      labels.push_back(by.core && name_of(where, run) == "hart" ? "main line" : name_of(where, run));
    return labels;
  }

  ZoneSelection& selection_;
  TreeFiller filler_;
  std::vector<Chosen> chosen_;  // of the launch under way
  std::map<std::string, size_t> op_numbers_;
  std::map<std::tuple<size_t, uint32_t, RiscAddress>, ZoneGroup> groups_;
  uint64_t lost_markers_ = 0;
};

}  // namespace

ZoneReport read_zones(const std::filesystem::path& path, ZoneSelection selection,
                      const InputOptions& options) {
  const auto [file, kind] = identify_input(path);
  if (kind == InputKind::kOpsCsv)
    throw Error(file.string() + ": an ops CSV has no zones; give a capture or a device log");
  Grouper grouper(selection);
  Loaded loaded = load(path, {.folds = {&grouper}}, options);
  ZoneReport report{.profile = std::move(loaded.profile), .has_running_times = !loaded.schedule.is_empty()};
  grouper.move_into(report);
  // A log does not say where markers were lost, but its folder knows how many.
  if (kind == InputKind::kDeviceLog) report.lost_markers = report.profile.lost_markers;
  if (!report.groups.empty()) return report;
  std::string why = report.profile.run.profiled ? selection.why_nothing_passed()
                                                : "the run was made with --no-profile, so it has no zones";
  if (!report.profile.findings.ok()) why += "; it also has error findings, which opstamp decode lists";
  throw Error(fmt::format("{}: {}", file.string(), why));
}

}  // namespace opstamp
