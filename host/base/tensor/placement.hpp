// Where each element of a tensor lives: its page, shard, core and slot. docs/sharding.md.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "host/base/tensor/core_grid.hpp"
#include "host/base/tensor/invalid_spec.hpp"
#include "host/base/tensor/paging.hpp"
#include "host/base/tensor/shape.hpp"
#include "host/base/tensor/shard_cut.hpp"
#include "host/base/tensor_spec.hpp"

namespace opstamp {

struct PageHome {
  CoreCoord core;
  uint64_t slot = 0;              // the page starts slot * page_stride_bytes() into the core's buffer
  std::optional<uint64_t> shard;  // nothing when interleaved
  bool operator==(const PageHome&) const = default;
};

struct ElementHome {
  uint64_t page = 0;
  uint64_t index_in_page = 0;  // in stored order: a tile is stored as faces
  PageHome home;
  bool operator==(const ElementHome&) const = default;
};

// Holds no table of pages. Time and memory depend on the rank and the number of cores alone.
class Placement {
 public:
  // Throws InvalidSpec.
  explicit Placement(const TensorSpec& spec);

  const TensorSpec& spec() const { return spec_; }
  const Shape& padded_shape() const { return paging_.padded_shape(); }
  std::array<uint64_t, 2> physical_shape() const { return paging_.physical_shape(); }
  std::array<uint64_t, 2> page_shape() const { return paging_.page_shape(); }
  uint64_t page_bytes() const { return paging_.page_bytes(); }
  uint64_t page_stride_bytes() const { return multiple_above(page_bytes(), spec_.memory_alignment_bytes); }
  uint64_t num_pages() const { return paging_.num_pages(); }

  // Nothing when interleaved.
  const std::optional<Shape>& shard_shape() const { return shard_shape_; }
  std::optional<uint64_t> num_shards() const;

  // Every core of the grid, and those of them that hold data. Both are in core order.
  const std::vector<CoreCoord>& core_order() const { return grid_.order(); }
  const std::vector<CoreCoord>& cores() const { return cores_; }

  // What each of cores() reserves, and the slots of all of them.
  uint64_t slots_per_core() const { return slots_per_core_; }
  uint64_t bytes_per_core() const { return slots_per_core_ * page_stride_bytes(); }
  uint64_t device_pages() const { return slots_per_core_ * cores_.size(); }

  // Real pages, without padding. Both are 0 for a core that holds nothing or is outside the grid.
  uint64_t pages_on(CoreCoord core) const;
  uint64_t shards_on(CoreCoord core) const;  // 0 when interleaved

  // Throws Error if there is no such page.
  PageHome home_of(uint64_t page) const;
  // Nothing for padding, and for a slot or a core that the tensor does not use.
  std::optional<uint64_t> page_at(CoreCoord core, uint64_t slot) const;

  // Takes an index into the logical shape. Throws InvalidSpec if there is no such element.
  ElementHome locate(std::span<const uint64_t> index) const;
  // Nothing for padding, and past the end of the page or of the tensor.
  std::optional<Shape> element_at(uint64_t page, uint64_t index_in_page) const;

 private:
  void deal_shards();
  std::optional<size_t> holder_of(CoreCoord core) const;

  TensorSpec spec_;
  CoreGrid grid_;
  std::optional<Shape> shard_shape_;
  Paging paging_;
  ShardCut cut_;                  // an interleaved tensor is cut into single pages
  std::vector<CoreCoord> cores_;  // under either distribution, shard k is on cores_[k % cores_.size()]
  std::vector<uint64_t> pages_;   // for each of cores_
  std::vector<std::optional<size_t>> holders_;  // for each core of the grid, its place in cores_
  uint64_t slots_per_core_ = 0;
};

}  // namespace opstamp
