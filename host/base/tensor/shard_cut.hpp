// Pages to shards, and back.
#pragma once

#include <optional>
#include <vector>

#include "host/base/tensor_spec.hpp"

namespace opstamp {

struct ShardPosition {
  uint64_t shard = 0;
  uint64_t offset = 0;
};

class ShardCut {
 public:
  // Both shapes count pages. `shard` has at least one entry, and none is 0.
  ShardCut(const Shape& tensor, Shape shard);

  uint64_t num_shards() const;
  uint64_t slots_per_shard() const;

  // Both arguments must be in range.
  ShardPosition position_of(uint64_t page) const;
  std::optional<uint64_t> page_at(ShardPosition position) const;

  // Entry i counts the pages of every shard k with k % hands == i, without visiting the shards.
  std::vector<uint64_t> pages_when_dealt(size_t hands) const;

 private:
  Shape tensor_;
  Shape shard_;
  Shape counts_;  // of shards along each dimension
};

}  // namespace opstamp
