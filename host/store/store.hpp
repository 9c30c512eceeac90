// One profile, as typed tables. Readers append to it, and queries read it. docs/architecture.md.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/store/marked_waits.hpp"
#include "host/store/ops.hpp"
#include "host/store/profile.hpp"
#include "host/store/runs.hpp"
#include "host/store/schedule.hpp"
#include "host/store/tracks.hpp"

namespace opstamp {

class Store;

// A query that reads rows as soon as they are final, and keeps only its result. Unless the store keeps its
// runs, a launch's zones and points are dropped once every fold has seen it.
class Fold {
 public:
  virtual ~Fold() = default;

  // Each run, as it ends. That includes the dispatcher's, and any that its launch will leave out.
  virtual void run(const Store& /*store*/, const RiscRun& /*run*/) {}
  // Each launch on each device, once it has been checked, with the runs that its op's figures come from.
  virtual void launch(const Store& /*store*/, const OpRecord& /*launch*/) {}
  // The op graph is a tree and no table, so the store passes its events on and holds none.
  virtual void graph_event(const GraphEvent& /*event*/) {}
};

class Store {
  std::shared_ptr<Profile> profile_owner_;

 public:
  struct Options {
    std::vector<Fold*> folds;
    bool keeps_runs = false;
    std::shared_ptr<Profile> profile = std::make_shared<Profile>();  // to fill in
  };

  explicit Store(Options options);

  // For readers. A run's markers go through a ZoneBuilder, which is made from start_run().
  std::shared_ptr<RunRows> start_run(const RiscAddress& where);
  void add_markers(const RunRows& run, uint64_t markers);
  void add_run(const RiscRun& run);
  void add_launch(const OpRecord& launch);
  void add_graph_event(const GraphEvent& event);
  Slabs& slabs() const { return space_->slabs; }

  bool keeps_runs() const { return runs_.has_value(); }
  const Runs& runs() const { return runs_.value(); }

  Profile& profile;  // the chip, sites, findings and counts
  Ops ops;           // its rows are in their final order once the input has been read
  Tracks tracks;
  Schedule schedule;
  std::vector<SyncPoint> sync_points;
  std::map<uint32_t, uint32_t> image_bytes;  // of L1, by the image's id

 private:
  std::vector<Fold*> folds_;
  std::shared_ptr<RowSpace> space_ = std::make_shared<RowSpace>();
  std::optional<Runs> runs_;
  uint32_t started_runs_ = 0;
  MarkedWaits marked_waits_;
};

}  // namespace opstamp
