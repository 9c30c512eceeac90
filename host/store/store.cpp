#include "host/store/store.hpp"

namespace opstamp {

Store::Store(Options options)
    : profile_owner_(std::move(options.profile)), profile(*profile_owner_), folds_(std::move(options.folds)) {
  if (options.keeps_runs) runs_.emplace(space_);
}

std::shared_ptr<RunRows> Store::start_run(const RiscAddress& where) {
  tracks.add(where, profile.run);
  return std::make_shared<RunRows>(space_, started_runs_++);
}

void Store::add_markers(const RunRows& run, uint64_t markers) {
  if (runs_) runs_->add_markers(run.number, markers);
}

void Store::add_run(const RiscRun& run) {
  profile.markers += run.kept_markers;
  profile.lost_markers += run.lost_markers;
  if (runs_) runs_->add(run);
  for (Fold* fold : folds_) fold->run(*this, run);
}

void Store::add_launch(const OpRecord& launch) {
  for (const RiscRun& run : launch.runs) {
    if (runs_ && run.rows && !run.clock_is_sound) runs_->distrust_clock(run);
  }
  marked_waits_.add(launch, profile, ops);
  for (Fold* fold : folds_) fold->launch(*this, launch);
}

void Store::add_graph_event(const GraphEvent& event) {
  for (Fold* fold : folds_) fold->graph_event(event);
}

}  // namespace opstamp
