#include "host/base/tensor/shard_cut.hpp"

#include <algorithm>
#include <numeric>

#include "host/base/tensor/shape.hpp"

namespace opstamp {

ShardCut::ShardCut(const Shape& tensor, Shape shard)
    : tensor_(folded_shape(tensor, shard.size())), shard_(std::move(shard)), counts_(shard_.size()) {
  std::ranges::transform(tensor_, shard_, counts_.begin(), divide_up);
}

uint64_t ShardCut::num_shards() const { return volume_of(counts_); }

uint64_t ShardCut::slots_per_shard() const { return volume_of(shard_); }

ShardPosition ShardCut::position_of(uint64_t page) const {
  const Shape index = unflatten_index(page, tensor_);
  ShardPosition position;
  for (size_t i = 0; i < index.size(); ++i) {
    position.shard = position.shard * counts_[i] + index[i] / shard_[i];
    position.offset = position.offset * shard_[i] + index[i] % shard_[i];
  }
  return position;
}

std::optional<uint64_t> ShardCut::page_at(ShardPosition position) const {
  const Shape place = unflatten_index(position.shard, counts_);
  Shape index = unflatten_index(position.offset, shard_);
  for (size_t i = 0; i < index.size(); ++i) {
    index[i] += place[i] * shard_[i];
    if (index[i] >= tensor_[i]) return std::nullopt;
  }
  return flatten_index(index, tensor_);
}

// Takes one dimension at a time. It splits shard k into the run of shards from k * count, all of full size
// but the last. The run goes round all hands some number of times, and then over a range of them. Ranges
// are summed as differences, over two laps so that none wraps.
std::vector<uint64_t> ShardCut::pages_when_dealt(size_t hands) const {
  std::vector<uint64_t> pages(hands);
  if (num_shards() == 0) return pages;
  pages[0] = 1;
  for (size_t i = 0; i < counts_.size(); ++i) {
    const uint64_t full = counts_[i] - 1;
    const uint64_t edge = tensor_[i] - full * shard_[i];
    std::vector<uint64_t> steps(2 * hands);
    uint64_t for_all = 0;
    for (size_t hand = 0; hand < hands; ++hand) {
      const size_t first = hand * (counts_[i] % hands) % hands;
      const size_t last = first + full % hands;
      for_all += pages[hand] * (full / hands) * shard_[i];
      steps[first] += pages[hand] * shard_[i];
      steps[last] -= pages[hand] * (shard_[i] - edge);
      steps[last + 1] -= pages[hand] * edge;
    }
    std::partial_sum(steps.begin(), steps.end(), steps.begin());
    for (size_t hand = 0; hand < hands; ++hand) pages[hand] = for_all + steps[hand] + steps[hand + hands];
  }
  return pages;
}

}  // namespace opstamp
