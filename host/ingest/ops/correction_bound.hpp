// How far an op's corrected time may be from its time in a run without markers.
#pragma once

#include "host/store/ops.hpp"
#include "host/store/records.hpp"

namespace opstamp {

// Any RISC may have waited for any other, and polling leaves no record, so all their overheads count.
// It cannot know of work that exists only for a marker, such as the computing of a data marker's value.
class CorrectionBound {
 public:
  void add(const RiscRun& run);
  int64_t cycles(int64_t raw_cycles) const;

 private:
  uint64_t cycles_ = 0;
  uint64_t most_redone_cycles_ = 0;
  int64_t longest_lead_cycles_ = 0;
};

// Ops that overlap on a device may wait for each other's markers, so each gets the sum of their bounds.
// `rows` are sorted by device, and then by when their kernels began.
void share_bounds(Ops& ops, std::span<const size_t> rows);

}  // namespace opstamp
