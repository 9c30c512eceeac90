// Checks the launches in a profile against a list. Without serials, they are joined on device, op id and
// replay, and never by position.
#pragma once

#include <map>

#include "host/ingest/expect/expected_ops.hpp"
#include "host/query/ops/op_table.hpp"

namespace opstamp {

class Expectations final : public ProfileSink {
 public:
  Expectations(std::vector<ExpectedOp> ops, Findings& findings)
      : expected_(std::move(ops)), findings_(findings) {}

  void op(const OpRecord& op) override;

  // After the stream: reports missing, unexpected and duplicate launches, and then gives rows their names and
  // tensors.
  void check();
  void describe(std::vector<OpRow>& rows) const;

 private:
  // Op id, device and replay.
  using Key = std::tuple<OpId, uint16_t, uint32_t>;

  struct Seen {
    std::vector<uint32_t> serials;  // of each launch, in order
    size_t matches = 0;             // how many of those were expected
  };

  bool match(const ExpectedOp& op);

  std::vector<ExpectedOp> expected_;
  Findings& findings_;
  std::map<Key, Seen> seen_;
  std::map<std::pair<uint32_t, uint16_t>, const ExpectedOp*> by_row_;  // by serial and device
};

}  // namespace opstamp
