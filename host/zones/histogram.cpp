#include "host/zones/histogram.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace opstamp {
namespace {

uint64_t middle_of_bin(uint64_t value) {
  const int dropped = static_cast<int>(std::bit_width(value)) - Histogram::kKeptBits;
  return dropped <= 0 ? value : (value >> dropped << dropped) | uint64_t{1} << (dropped - 1);
}

}  // namespace

void Histogram::add(uint64_t cycles) {
  ++count_;
  total_ += cycles;
  min_ = std::min(min_, cycles);
  max_ = std::max(max_, cycles);
  add_to_bin(cycles, 1);
}

void Histogram::add(const Histogram& other) {
  count_ += other.count_;
  total_ += other.total_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  if (is_exact_ && !other.is_exact_) coarsen();
  for (const auto& [value, count] : other.bins_) add_to_bin(value, count);
}

void Histogram::add_to_bin(uint64_t value, uint64_t count) {
  if (!is_exact_) value = middle_of_bin(value);
  const auto bin = std::ranges::lower_bound(bins_, value, {}, &Bin::first);
  if (bin != bins_.end() && bin->first == value) {
    bin->second += count;
    return;
  }
  bins_.insert(bin, {value, count});
  if (is_exact_ && bins_.size() > kExactValues) coarsen();
}

void Histogram::coarsen() {
  is_exact_ = false;
  for (const auto& [value, count] : std::exchange(bins_, {})) {
    if (bins_.empty() || bins_.back().first != middle_of_bin(value))
      bins_.emplace_back(middle_of_bin(value), 0);
    bins_.back().second += count;
  }
}

uint64_t Histogram::percentile(uint64_t percent) const {
  const uint64_t rank = (count_ * percent + 99) / 100;
  uint64_t seen = 0;
  for (const auto& [value, count] : bins_) {
    seen += count;
    if (seen >= rank) return std::clamp(value, min_, max_);
  }
  return max_;
}

}  // namespace opstamp
