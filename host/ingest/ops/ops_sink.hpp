// Fills the `ops` table from a decode's stream.
#pragma once

#include "host/ingest/expect/expected_launches.hpp"
#include "host/ingest/ops/appender.hpp"

namespace opstamp {

class OpsSink final : public ProfileSink {
 public:
  OpsSink(Ops& ops, ExpectedLaunches* expected) : ops_(ops), expected_(expected) {}

  void begin(const RunInfo& run, const SiteTable& sites) override { appender_.emplace(ops_, run, sites); }
  void op(const OpRecord& op) override {
    appender_->add_launch(op, expected_ != nullptr ? expected_->take(op) : nullptr);
  }
  void host_op(uint64_t order, const HostOp& op) override { appender_->add_host_op(order, op); }
  void signpost(uint64_t order, const Signpost& signpost) override {
    appender_->add_signpost(order, signpost);
  }
  void sync_point(const SyncPoint& point) override { appender_->add_sync_point(point); }
  void graph_event(const GraphEvent& event) override { appender_->add_graph_event(event); }

  void finish(Profile& profile) {
    if (expected_ != nullptr) expected_->finish();
    if (!appender_) return;
    appender_->finish(profile.findings);
    profile.clocks = appender_->clocks();
  }

 private:
  Ops& ops_;
  ExpectedLaunches* expected_;
  std::optional<OpsAppender> appender_;
};

}  // namespace opstamp
