// Checks the launches in a profile against a list. Without serials, they are joined on device, op id and
// replay, and never by position.
#pragma once

#include <map>

#include "host/compat/ops/op_table.hpp"
#include "host/compat/profile_sink.hpp"
#include "host/ingest/expect/expected_ops.hpp"

namespace opstamp {

class ExpectedLaunches;

class Expectations final : public ProfileSink {
 public:
  Expectations(std::vector<ExpectedOp> ops, Findings& findings);

  void op(const OpRecord& op) override;

  // After the stream: reports missing, unexpected and duplicate launches, and then gives rows their names and
  // tensors.
  void check();
  void describe(std::vector<OpRow>& rows) const;

 private:
  std::shared_ptr<ExpectedLaunches> launches_;
  std::map<std::pair<uint32_t, uint16_t>, const ExpectedOp*> by_row_;  // by serial and device
};

}  // namespace opstamp
