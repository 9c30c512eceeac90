#include "host/query/zones/zone_waits.hpp"

#include <algorithm>

#include "host/query/explain/names.hpp"

namespace opstamp {
namespace {

// Gives each stretch of time to the innermost zone, as the zones go by.
class WaitSharer {
 public:
  WaitSharer(const WaitGraph& graph, const WaitGraph::Run& run) : cursor_(graph, run) {}

  // `node` is null for time that is in no figure.
  void share_until(uint64_t cycle, ZoneNode* node) {
    for (const RiscStep* step = nullptr; (step = cursor_.step()) != nullptr && step->begin_cycle < cycle;
         cursor_.next()) {
      const uint64_t from = std::max(step->begin_cycle, cycle_);
      const uint64_t to = std::min(step->end_cycle, cycle);
      if (node != nullptr && step->is_blocked() && to > from)
        node->waits[std::string(explain::zone_name_of(step->object))] += to - from;
      if (step->end_cycle > cycle) break;
    }
    cycle_ = std::max(cycle_, cycle);
  }

 private:
  StepCursor cursor_;
  uint64_t cycle_ = 0;
};

const WaitGraph::Run* recorded_run(const RiscRun& run, uint32_t serial, const Ops& ops) {
  const RiscAddress& where = run.origin.where;
  const WaitGraph::Op* op = ops.waits ? ops.waits->find(serial, where.device) : nullptr;
  if (op == nullptr || op->is_from_markers || op->has_loss) return nullptr;
  const std::optional<size_t> place = op->find(where.core, where.risc);
  return place ? &op->runs[*place] : nullptr;
}

}  // namespace

void add_waiting(ZoneTree& tree, const RiscRun& run, uint32_t serial, const Store& store) {
  const SiteTable& sites = store.profile.sites;
  const auto is_wait = [&](const Marker& total) {
    return sites[total.site].role == Role::kWait && total.value != 0;
  };
  const WaitGraph::Run* recorded = recorded_run(run, serial, store.ops);
  const bool has_sums = recorded == nullptr && std::ranges::any_of(run.totals, is_wait);
  if (recorded == nullptr && !has_sums) return;
  std::optional<WaitSharer> sharer;
  if (recorded != nullptr) sharer.emplace(*store.ops.waits, *recorded);
  std::vector<std::pair<size_t, bool>> open{{ZoneTree::kRoot, false}};  // and whether it is timed
  const auto share_until = [&](uint64_t cycle) {
    const auto [node, is_timed] = open.back();
    if (sharer)
      sharer->share_until(cycle,
                          is_timed && sites[tree[node].site].role != Role::kWait ? &tree[node] : nullptr);
  };
  std::optional<size_t> kernel;
  bool has_own_zones = run.lost_markers != 0;
  const auto enter = [&](const ZoneRow& zone) {
    share_until(zone.begin_cycle);
    const size_t node =
        tree.child(open[std::min<size_t>(zone.depth, ZoneTree::kMaxDepth - 1)].first, zone.site);
    open.emplace_back(node, zone.is_exact());
    const Role role = sites[zone.site].role;
    if (role == Role::kKernel && zone.is_exact()) kernel = node;
    has_own_zones = has_own_zones || role == Role::kUser;
    if (has_sums && role == Role::kUser) tree[node].has_unplaced_waits = true;
  };
  walk_zones(run, sites, enter, [&](const ZoneRow& zone) {
    share_until(zone.end_cycle);
    open.pop_back();
  });
  if (!has_sums || !kernel) return;
  tree[*kernel].has_unplaced_waits |= has_own_zones;
  for (const Marker& total : run.totals) {
    if (!has_own_zones && is_wait(total) && total.trust == Trust::kExact)
      tree[*kernel].waits[sites[total.site].name] += total.value;
  }
}

}  // namespace opstamp
