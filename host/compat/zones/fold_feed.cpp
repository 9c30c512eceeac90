#include "host/compat/zones/fold_feed.hpp"

namespace opstamp {

void FoldFeed::begin(const RunInfo& run, const SiteTable& sites) {
  folds_ = restart_();
  sites_ = &sites;
  store_.profile.run = run;
  store_.profile.sites = SiteTable();
  fed_ = FedRuns();
  ended_.clear();
  sync_points.clear();
  calls = {};
}

const Store& FoldFeed::store() {
  copy_new_sites(*sites_, store_.profile.sites);
  return store_;
}

void FoldFeed::run_ended(const RiscRun& run) {
  const RiscRun whole = fed_.finish(run);
  for (Fold* fold : folds_) fold->run(store(), whole);
  if (run.origin.where.core != kDispatchCore)
    ended_.try_emplace({run.origin.serial, run.origin.where}, whole.rows);
}

void FoldFeed::op(const OpRecord& op) {
  std::vector<RiscRun> runs(op.runs.begin(), op.runs.end());
  for (RiscRun& run : runs) {
    if (const auto ended = ended_.extract({run.origin.serial, run.origin.where})) run.rows = ended.mapped();
  }
  OpRecord whole = op;
  whole.runs = runs;
  for (Fold* fold : folds_) fold->launch(store(), whole);
}

}  // namespace opstamp
