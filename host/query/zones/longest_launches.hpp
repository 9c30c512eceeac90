// Each launch's cores and zones, for the HTML report. When there are too many, the shortest launches give
// way.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "host/query/zones/launch_figures.hpp"
#include "host/query/zones/tree_filler.hpp"
#include "host/store/store.hpp"

namespace opstamp::page {

class LongestLaunches final : public Fold {
 public:
  explicit LongestLaunches(size_t max_lines) : max_lines_(max_lines) {}

  using Trees = std::map<Risc, ZoneTree>;

  void launch(const Store& store, const OpRecord& op) override;
  // It asks for the trees only if the launch may be kept.
  void add(const OpRecord& op, const std::function<Trees()>& make_trees);

  const LaunchFigures* find(uint32_t serial, uint16_t device) const;

 private:
  using Key = std::pair<uint32_t, uint16_t>;
  // The least is the first to go: the shortest, and of equals the latest, as the report's notes have it.
  struct Rank {
    uint64_t cycles = 0;
    Key key;
    bool operator<(const Rank& other) const {
      return std::tie(cycles, other.key) < std::tie(other.cycles, key);
    }
  };

  size_t max_lines_;
  size_t lines_ = 0;
  TreeFiller filler_{false};
  std::map<Key, LaunchFigures> kept_;
  std::set<Rank> ranks_;
  std::optional<Rank> best_dropped_;
};

}  // namespace opstamp::page
