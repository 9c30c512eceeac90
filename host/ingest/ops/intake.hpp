// Where the readers of captures and device logs hand in their ops: to the list that they are checked against,
// to the `ops` table, and then to the store's folds.
#pragma once

#include "host/ingest/expect/expected_launches.hpp"
#include "host/ingest/ops/appender.hpp"
#include "host/store/store.hpp"

namespace opstamp {

class OpsIntake {
 public:
  // The store must know its chip. `expected` may be null.
  OpsIntake(Store& store, ExpectedLaunches* expected)
      : appender(store.ops, store.profile.run, store.profile.sites), store_(store), expected_(expected) {}

  // Ask these two before add().
  const std::string& name_of(const Launch& launch, uint16_t device) const {
    return expected_ != nullptr ? expected_->name_of(launch, device) : launch.name;
  }

  const ExpectedOp* peek(const Launch& launch, uint16_t device) const {
    return expected_ != nullptr ? expected_->peek(launch.op_id, device, launch.replay) : nullptr;
  }

  void add(const OpRecord& launch) {
    appender.add_launch(launch, expected_ != nullptr ? expected_->take(launch) : nullptr);
    store_.add_launch(launch);
  }

  // For a launch that has been checked on each hart. `listed` may be null, and `harts` 0.
  void add_checked(const OpRecord& launch, const ExpectedOp* listed, uint64_t harts) {
    const std::optional<size_t> row = appender.add_launch(launch, listed);
    if (row && harts != 0) store_.ops.harts.set(*row, harts);
    store_.add_launch(launch);
  }

  void finish() {
    if (expected_ != nullptr) expected_->finish();
    appender.set_chip(store_.profile.run.chip);
    appender.finish(store_.profile.findings);
    store_.profile.clocks = appender.clocks();
  }

  OpsAppender appender;

 private:
  Store& store_;
  ExpectedLaunches* expected_;
};

}  // namespace opstamp
