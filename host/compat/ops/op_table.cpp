#include "host/compat/ops/op_table.hpp"

#include "host/compat/ops/op_rows.hpp"
#include "host/ingest/ops/appender.hpp"

namespace opstamp {

struct OpTable::State {
  SiteTable no_sites;  // until begin()
  Ops ops;
  std::optional<OpsAppender> appender{std::in_place, ops, RunInfo(), no_sites};
};

OpTable::OpTable() : state_(std::make_shared<State>()) {}

void OpTable::begin(const RunInfo& run, const SiteTable& sites) {
  state_ = std::make_shared<State>();
  state_->appender.emplace(state_->ops, run, sites);
}

void OpTable::sync_point(const SyncPoint& point) { state_->appender->add_sync_point(point); }
void OpTable::op(const OpRecord& op) { state_->appender->add_launch(op); }
void OpTable::host_op(uint64_t order, const HostOp& op) { state_->appender->add_host_op(order, op); }
void OpTable::signpost(uint64_t order, const Signpost& signpost) {
  state_->appender->add_signpost(order, signpost);
}

std::vector<OpRow> OpTable::take_rows(const Findings& findings) {
  state_->appender->finish(findings);
  return rows_of(state_->ops);
}

std::vector<DeviceClock> OpTable::clocks() const { return state_->appender->clocks(); }

}  // namespace opstamp
