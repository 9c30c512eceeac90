#include "host/query/zones/histogram.hpp"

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

void Histogram::add(const Histogram& other) {
  count_ += other.count_;
  total_ += other.total_;
  min_ = std::min(min_, other.min_);
  max_ = std::max(max_, other.max_);
  if (is_exact_ && !other.is_exact_) {
    is_exact_ = false;
    rebuild(bins_.size());
  }
  for (const auto& [value, count] : other.bins_) {
    if (count != 0) add_to_bin(value, count);
  }
}

void Histogram::add_to_bin(uint64_t value, uint64_t count) {
  if (2 * used_ >= bins_.size()) rebuild(std::max<size_t>(2, 2 * bins_.size()));
  if (!is_exact_) value = middle_of_bin(value);
  place({value, count});
  if (!is_exact_ || used_ <= kExactValues) return;
  is_exact_ = false;
  rebuild(bins_.size());
}

void Histogram::place(const Bin& bin) {
  size_t at = home_of(bin.first);
  while (bins_[at].second != 0 && bins_[at].first != bin.first) at = (at + 1) & (bins_.size() - 1);
  used_ += bins_[at].second == 0 ? 1 : 0;
  bins_[at] = {bin.first, bins_[at].second + bin.second};
}

void Histogram::rebuild(size_t size) {
  used_ = 0;
  for (const auto& [value, count] : std::exchange(bins_, std::vector<Bin>(size))) {
    if (count != 0) place({is_exact_ ? value : middle_of_bin(value), count});
  }
}

uint64_t Histogram::percentile(uint64_t percent) const {
  if (used_ == 1) return std::clamp(is_exact_ ? min_ : middle_of_bin(min_), min_, max_);
  std::vector<Bin> sorted = bins_;
  std::ranges::sort(sorted);
  const uint64_t rank = (count_ * percent + 99) / 100;
  uint64_t seen = 0;
  for (const auto& [value, count] : sorted) {
    seen += count;
    if (count != 0 && seen >= rank) return std::clamp(value, min_, max_);
  }
  return max_;
}

}  // namespace opstamp
