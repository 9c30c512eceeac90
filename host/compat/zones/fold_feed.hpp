// Passes the released stream of calls on to folds.
#pragma once

#include <functional>

#include "host/compat/profile_sink.hpp"
#include "host/compat/zones/fed_runs.hpp"
#include "host/compat/zones/figures.hpp"
#include "host/store/store.hpp"

namespace opstamp {

class FoldFeed final : public ProfileSink {
 public:
  // `restart` makes fresh folds for each pass.
  explicit FoldFeed(std::function<std::vector<Fold*>()> restart) : restart_(std::move(restart)) {}

  void begin(const RunInfo& run, const SiteTable& sites) override;
  void markers(const Origin& origin, std::span<const Marker> markers) override {
    fed_.add_markers(origin, markers, *sites_);
  }
  void run_ended(const RiscRun& run) override;
  void op(const OpRecord& op) override;
  void sync_point(const SyncPoint& point) override { sync_points.push_back(point); }
  void graph_event(const GraphEvent& event) override { calls.add(event); }

  std::vector<SyncPoint> sync_points;
  OpCalls calls;

 private:
  const Store& store();

  std::function<std::vector<Fold*>()> restart_;
  std::vector<Fold*> folds_;
  const SiteTable* sites_ = nullptr;
  Store store_{Store::Options{}};  // for its chip and its sites
  FedRuns fed_;
  std::map<std::pair<uint32_t, RiscAddress>, std::shared_ptr<const RunRows>> ended_;  // by serial
};

}  // namespace opstamp
