#include "host/compat/ops/expectations.hpp"

#include "host/ingest/expect/expected_launches.hpp"

namespace opstamp {

Expectations::Expectations(std::vector<ExpectedOp> ops, Findings& findings)
    : launches_(std::make_shared<ExpectedLaunches>(std::move(ops), findings)) {}

void Expectations::op(const OpRecord& op) {
  if (const ExpectedOp* expected = launches_->take(op)) by_row_[{op.launch.serial, op.device}] = expected;
}

void Expectations::check() { launches_->finish(); }

void Expectations::describe(std::vector<OpRow>& rows) const {
  for (OpRow& row : rows) {
    const auto found = by_row_.find({row.serial, row.device});
    if (found == by_row_.end()) continue;
    if (!found->second->name.empty()) row.name = found->second->name;
    row.host_cells = found->second->cells;
  }
}

}  // namespace opstamp
