#include "host/query/diff/align.hpp"

#include <algorithm>
#include <unordered_set>

namespace opstamp {
namespace {

constexpr size_t kMaxEdits = 512;

// Myers's greedy search. After d edits, i of which skip a key of `a`, the furthest place in `a` is
// reach[d][i], and the place in `b` follows from it.
class EditSearch {
 public:
  EditSearch(std::span<const uint32_t> a, std::span<const uint32_t> b) : a_(a), b_(b) {}

  // Adds the pairs of the best path, from its end backwards, and returns where it ends.
  std::pair<size_t, size_t> run(IndexPairs& pairs) {
    size_t best = extend();
    while (reach_.size() <= kMaxEdits && !is_at_an_end(best)) best = extend();
    size_t d = reach_.size() - 1;
    const std::pair end(reach_[d][best], in_b(d, best, reach_[d][best]));
    for (size_t i = best;; --d) {
      for (size_t x = reach_[d][i]; x > start_of(d, i); --x) pairs.emplace_back(x - 1, in_b(d, i, x - 1));
      if (d == 0) return end;
      if (skips_a(d, i)) --i;
    }
  }

 private:
  static size_t in_b(size_t d, size_t i, size_t x) { return x + d - 2 * i; }
  bool skips_a(size_t d, size_t i) const {
    return i == d || (i > 0 && reach_[d - 1][i - 1] >= reach_[d - 1][i]);
  }
  size_t start_of(size_t d, size_t i) const {
    if (d == 0) return 0;
    return skips_a(d, i) ? reach_[d - 1][i - 1] + 1 : reach_[d - 1][i];
  }
  bool is_at_an_end(size_t i) const {
    const size_t x = reach_.back()[i];
    return x >= a_.size() && in_b(reach_.size() - 1, i, x) >= b_.size();
  }

  // Allows one more edit, and returns the path that has come furthest.
  size_t extend() {
    const size_t d = reach_.size();
    reach_.emplace_back(d + 1);
    size_t best = 0;
    size_t most = 0;
    for (size_t i = 0; i <= d; ++i) {
      size_t x = start_of(d, i);
      while (x < a_.size() && in_b(d, i, x) < b_.size() && a_[x] == b_[in_b(d, i, x)]) ++x;
      reach_[d][i] = x;
      const size_t progress = std::min(x, a_.size()) + std::min(in_b(d, i, x), b_.size());
      if (progress > most) best = i;
      most = std::max(most, progress);
    }
    return best;
  }

  std::span<const uint32_t> a_, b_;
  std::vector<std::vector<size_t>> reach_;
};

// The keys that the other side has too, and where they were.
struct SharedKeys {
  SharedKeys(std::span<const uint32_t> ours, std::span<const uint32_t> theirs) {
    const std::unordered_set<uint32_t> known(theirs.begin(), theirs.end());
    for (size_t i = 0; i < ours.size(); ++i) {
      if (!known.contains(ours[i])) continue;
      keys.push_back(ours[i]);
      places.push_back(i);
    }
  }

  std::vector<uint32_t> keys;
  std::vector<size_t> places;
};

}  // namespace

IndexPairs align(std::span<const uint32_t> base, std::span<const uint32_t> next) {
  const SharedKeys a(base, next);
  const SharedKeys b(next, base);
  IndexPairs pairs;
  for (size_t x = 0, y = 0; x < a.keys.size() && y < b.keys.size();) {
    IndexPairs found;
    const auto [in_a, in_b] =
        EditSearch(std::span(a.keys).subspan(x), std::span(b.keys).subspan(y)).run(found);
    std::ranges::reverse(found);
    for (const auto& [i, j] : found) pairs.emplace_back(a.places[x + i], b.places[y + j]);
    x += in_a;
    y += in_b;
  }
  return pairs;
}

}  // namespace opstamp
