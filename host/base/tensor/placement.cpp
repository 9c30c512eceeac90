#include "host/base/tensor/placement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/tensor/shard_shape.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

TensorSpec with_valid_pages(TensorSpec spec) {
  check_page_format(spec);
  return spec;
}

}  // namespace

// The members are built in the order in which their errors take precedence.
Placement::Placement(const TensorSpec& spec)
    : spec_(with_valid_pages(spec)),
      grid_(spec),
      shard_shape_(choose_shard_shape(spec, grid_)),
      paging_(spec, shard_shape_),
      cut_(paging_.in_pages(padded_shape()), shard_shape_ ? paging_.in_pages(*shard_shape_) : Shape{1}) {
  if (shard_shape_) check_shards_fit(spec, *shard_shape_, paging_, grid_);
  holders_.resize(grid_.order().size());
  if (num_pages() > 0) deal_shards();
}

void Placement::deal_shards() {
  const uint64_t used = std::min<uint64_t>(cut_.num_shards(), grid_.order().size());
  const uint64_t shards_each = divide_up(cut_.num_shards(), used);
  if (kMaxTensorBytes / used / shards_each / cut_.slots_per_shard() < page_stride_bytes()) {
    throw InvalidSpec(
        "too_large",
        fmt::format("{} of {}, at {} a slot, pass the limit of {} bytes",
                    counted(used * shards_each, "shard"), counted(cut_.slots_per_shard(), "slot"),
                    counted(page_stride_bytes(), "byte"), grouped(kMaxTensorBytes)));
  }
  slots_per_core_ = shards_each * cut_.slots_per_shard();
  pages_ = cut_.pages_when_dealt(used);

  // On a 2D grid, each row of shards starts a new row of cores.
  const bool is_2d = shard_shape_ && distribution_of(spec_) == Distribution::kGrid2d;
  const uint64_t columns = is_2d ? divide_up(physical_shape()[1], shard_shape_->back()) : used;
  for (size_t shard = 0; shard < used; ++shard) {
    const size_t number = shard / columns * grid_.columns() + shard % columns;
    holders_[number] = shard;
    cores_.push_back(grid_.order()[number]);
  }
}

std::optional<size_t> Placement::holder_of(CoreCoord core) const {
  const std::optional<size_t> number = grid_.number_of(core);
  return number ? holders_[*number] : std::nullopt;
}

std::optional<uint64_t> Placement::num_shards() const {
  if (!shard_shape_) return std::nullopt;
  return cut_.num_shards();
}

uint64_t Placement::pages_on(CoreCoord core) const {
  const std::optional<size_t> holder = holder_of(core);
  return holder ? pages_[*holder] : 0;
}

uint64_t Placement::shards_on(CoreCoord core) const {
  const std::optional<size_t> holder = holder_of(core);
  return holder && shard_shape_ ? divide_up(cut_.num_shards() - *holder, cores_.size()) : 0;
}

PageHome Placement::home_of(uint64_t page) const {
  if (page >= num_pages()) {
    throw Error(fmt::format("there is no page {} in a tensor of {}", page, counted(num_pages(), "page")));
  }
  const ShardPosition position = cut_.position_of(page);
  return {cores_[position.shard % cores_.size()],
          position.shard / cores_.size() * cut_.slots_per_shard() + position.offset,
          shard_shape_ ? std::optional(position.shard) : std::nullopt};
}

std::optional<uint64_t> Placement::page_at(CoreCoord core, uint64_t slot) const {
  const std::optional<size_t> holder = holder_of(core);
  if (!holder || slot >= slots_per_core_) return std::nullopt;
  const uint64_t shard = slot / cut_.slots_per_shard() * cores_.size() + *holder;
  if (shard >= cut_.num_shards()) return std::nullopt;
  return cut_.page_at({shard, slot % cut_.slots_per_shard()});
}

ElementHome Placement::locate(std::span<const uint64_t> index) const {
  const PagePosition position = paging_.position_of(index);
  return {position.page, position.index_in_page, home_of(position.page)};
}

std::optional<Shape> Placement::element_at(uint64_t page, uint64_t index_in_page) const {
  return paging_.element_at({page, index_in_page});
}

}  // namespace opstamp
