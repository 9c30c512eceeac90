// Durations, in memory that does not grow with their number.
#pragma once

#include <algorithm>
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

  void add(uint64_t cycles) {
    ++count_;
    total_ += cycles;
    min_ = std::min(min_, cycles);
    max_ = std::max(max_, cycles);
    if (Bin* bin = bins_.empty() ? nullptr : &bins_[home_of(cycles)];
        bin != nullptr && bin->first == cycles && bin->second != 0) {
      ++bin->second;
    } else {
      add_to_bin(cycles, 1);
    }
  }
  void add(const Histogram& other);

  uint64_t count() const { return count_; }
  uint64_t total() const { return total_; }
  uint64_t min() const { return min_; }
  uint64_t max() const { return max_; }
  bool is_exact() const { return is_exact_; }
  size_t bins() const { return used_; }
  // The least value that `percent` of them do not exceed. There must be a value.
  uint64_t percentile(uint64_t percent) const;

 private:
  using Bin = std::pair<uint64_t, uint64_t>;  // a value and its count

  void add_to_bin(uint64_t value, uint64_t count);
  void place(const Bin& bin);
  void rebuild(size_t size);
  size_t home_of(uint64_t value) const { return (value * 0x9E3779B97F4A7C15 >> 40) & (bins_.size() - 1); }

  std::vector<Bin> bins_;  // a hash table, at most half full; a count of 0 is a free place
  size_t used_ = 0;
  uint64_t count_ = 0;
  uint64_t total_ = 0;
  uint64_t min_ = UINT64_MAX;
  uint64_t max_ = 0;
  bool is_exact_ = true;
};

}  // namespace opstamp
