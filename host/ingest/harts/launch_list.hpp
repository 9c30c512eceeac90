// The launches that the host says it sent, and which harts have run each.
#pragma once

#include <map>
#include <set>

#include "host/ingest/expect/expected_ops.hpp"

namespace opstamp::harts {

struct SentLaunch {
  OpId op_id = OpId::kUntagged;
  std::string name;
  uint64_t harts = 0;       // that are to run it, or 0 if the list does not say
  uint32_t hart_count = 0;  // or else how many are, or 0
  const ExpectedOp* listed = nullptr;
  bool is_for_other_device = false;

  // A bit for each hart that ran it, whose record of it was lost, or that has been reported not to have run
  // it.
  uint64_t seen = 0;
  uint64_t lost = 0;
  uint64_t missed = 0;
  uint32_t serial = 0;     // of its row in the profile, once a hart has run it
  uint64_t end_cycle = 0;  // of the runs that it has so far
  bool is_settled = false;
  bool has_unsure_loss = false;  // `lost` has the right number of harts, but perhaps not the right ones

  bool names_harts() const { return harts != 0 || hart_count != 0; }
  // How many more harts it needs.
  uint32_t shortfall() const;
};

// `op 7 "matmul"`
std::string describe_sent(const SentLaunch& launch);

// By their serials, or else their places in the list.
class LaunchList {
 public:
  using Key = uint64_t;
  using Entry = std::map<Key, SentLaunch>::iterator;

  void add(Key key, SentLaunch launch);
  // Forgets old launches that are settled, so that a long run takes no more memory than a short one.
  void prune();

  Entry begin() { return all_.begin(); }
  Entry end() { return all_.end(); }
  Entry at(Key key) { return all_.find(key); }
  Entry from(Key key) { return all_.lower_bound(key); }

  // Whether the hart may yet run it.
  static bool is_open_to(const SentLaunch& launch, uint32_t hart);
  // The first such launch from there, of any op or of that one.
  Entry next(uint32_t hart, Key from);
  Entry next(uint32_t hart, Key from, OpId op_id);
  // The last of that op before there, or else the first after, whoever has run it.
  Entry nearest(Key key, OpId op_id);
  bool is_repeated(Entry entry) const;

 private:
  std::map<Key, SentLaunch> all_;
  std::set<std::pair<OpId, Key>> by_id_;
  // For an op that is listed many times: none of its launches before this is open to the hart.
  std::map<std::pair<uint32_t, OpId>, Key> first_open_;
  Key pruned_until_ = 0;
};

}  // namespace opstamp::harts
