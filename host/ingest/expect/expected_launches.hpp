// Checks the launches in a profile against a list. Without serials, they are joined on device, op id and
// replay, and never by position: the nth launch with those three takes the nth listed op that covers them.
#pragma once

#include <map>

#include "host/ingest/expect/expected_ops.hpp"
#include "host/store/records.hpp"

namespace opstamp {

class ExpectedLaunches {
 public:
  // A list that `lists_only_rows` is an earlier decode's own, and so lacks the launches that were lost.
  ExpectedLaunches(std::vector<ExpectedOp> ops, Findings& findings, bool lists_only_rows = false);

  // For a reader that checks each hart itself, in place of the functions below.
  const std::vector<ExpectedOp>& ops() const { return expected_; }
  Findings& findings() const { return findings_; }
  bool lists_only_rows() const { return lists_only_rows_; }

  // The listed op that the next take() of such a launch will match, or null.
  const ExpectedOp* peek(OpId op_id, uint16_t device, uint32_t replay) const;
  // The name that the launch's row will have. Ask before take().
  const std::string& name_of(const Launch& launch, uint16_t device) const;

  // Call it once for each launch on each device. Returns the listed op that describes it, or null if there
  // is none or if the capture describes the launch itself.
  const ExpectedOp* take(const OpRecord& op);
  // The same, for a launch of which only its ids are known.
  const ExpectedOp* take(OpId op_id, uint16_t device, uint32_t replay, uint32_t serial);
  // Reports the missing, unexpected and duplicate launches.
  void finish();

 private:
  static constexpr int64_t kAny = -1;
  using Key = std::tuple<OpId, int64_t, int64_t>;  // op id, device and replay

  struct Seen {
    size_t next = 0;                  // the listed ops before this one are used up
    std::vector<uint32_t> unmatched;  // serials
  };

  OpId check_stamps(const OpRecord& op);
  bool is_seen_in_a_replay(const ExpectedOp& op) const;

  std::vector<ExpectedOp> expected_;
  Findings& findings_;
  bool lists_only_rows_;
  std::vector<std::pair<Key, size_t>> index_;  // sorted, with places in expected_
  std::vector<bool> is_matched_;
  std::map<Key, Seen> seen_;
};

}  // namespace opstamp
