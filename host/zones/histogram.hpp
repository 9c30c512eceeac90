// Durations, in memory that does not grow with their number.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace opstamp {

// Exact up to kExactValues different values. Beyond that each keeps its top kKeptBits bits, so that a
// percentile is off by at most 1 part in 2^kKeptBits. The count, total, min and max are always exact.
class Histogram {
 public:
  static constexpr size_t kExactValues = 4096;
  static constexpr int kKeptBits = 10;

  void add(uint64_t cycles);
  void add(const Histogram& other);

  uint64_t count() const { return count_; }
  uint64_t total() const { return total_; }
  uint64_t min() const { return min_; }
  uint64_t max() const { return max_; }
  bool is_exact() const { return is_exact_; }
  size_t bins() const { return bins_.size(); }
  // The least value that `percent` of them do not exceed. There must be a value.
  uint64_t percentile(uint64_t percent) const;

 private:
  using Bin = std::pair<uint64_t, uint64_t>;  // a value and its count

  void add_to_bin(uint64_t value, uint64_t count);
  void coarsen();

  std::vector<Bin> bins_;  // by rising value
  uint64_t count_ = 0;
  uint64_t total_ = 0;
  uint64_t min_ = UINT64_MAX;
  uint64_t max_ = 0;
  bool is_exact_ = true;
};

}  // namespace opstamp
