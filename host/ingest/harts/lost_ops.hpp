// Ops that harts ran and that left no record. Only their number is known, and roughly where in the list they
// lie, so they are shared out among the launches that lack a hart.
#pragma once

#include "host/base/findings.hpp"
#include "host/ingest/harts/launch_list.hpp"

namespace opstamp::harts {

class LostOps {
 public:
  struct Gap {
    uint32_t hart = 0;
    LaunchList::Key first = 0;
    LaunchList::Key end = 0;
    uint64_t ops = 0;
  };

  LostOps(LaunchList& list, Findings& findings) : list_(list), findings_(findings) {}

  void add(const Gap& gap) { gaps_.push_back(gap); }

  // Marks launches as lost. The gaps of harts that did not keep the list's order may stand for launches
  // anywhere in it. Returns how many launches only that accounts for.
  uint64_t share_out(uint64_t harts_out_of_order);
  // Launches in the gaps that still lack a hart, and if the list `has_all_counts`, ops that are left over.
  void report_left(bool has_all_counts);

  void report_missing(const std::optional<RiscAddress>& where, const SentLaunch& first,
                      const SentLaunch& last, uint64_t missing);
  void report_extra(const std::optional<RiscAddress>& where, uint64_t extra);

 private:
  void give(Gap& gap, SentLaunch& launch);
  void share_within(size_t number);
  std::optional<RiscAddress> only_hart() const;
  void report(FindingKind kind, const std::optional<RiscAddress>& where, const std::string& text);

  LaunchList& list_;
  Findings& findings_;
  std::vector<Gap> gaps_;
};

}  // namespace opstamp::harts
