// How zones and points lie in slabs: in blocks, each of which has an array for each column.
#pragma once

#include <algorithm>
#include <tuple>
#include <utility>

#include "host/store/records.hpp"
#include "host/store/slabs.hpp"

namespace opstamp {

// A zone's depth, and what is unusual about it, in one word. A usual zone's word is just its depth.
struct ZoneShape {
  uint32_t depth : 20 = 0;       // counting orphans
  uint32_t begin_trust : 2 = 0;  // a Trust
  uint32_t end_trust : 2 = 0;
  uint32_t is_open : 1 = 0;    // it never ended, and `cycles` runs to where it was cut off
  uint32_t is_orphan : 1 = 0;  // its end was lost, so no output has it
  uint32_t outlasts_parent : 1 = 0;
  // A half that came out of nesting order, or an end with another site than its begin, is also a point.
  uint32_t begin_is_point : 1 = 0;
  uint32_t end_is_point : 1 = 0;
  uint32_t has_no_overhead : 1 = 0;
  uint32_t has_loss_inside : 1 = 0;
  // Its figures need more than 32 bits, and `cycles` is its place in RowSpace::wide.
  uint32_t is_wide : 1 = 0;

  static constexpr uint32_t kMaxDepth = (1 << 20) - 1;
};
static_assert(sizeof(ZoneShape) == 4);

struct PointShape {
  uint32_t depth : 23 = 0;  // of a zone that would begin in its place
  uint32_t opens : 1 = 0;   // it is the begin of the next zone row
  uint32_t type : 4 = 0;    // a MarkerType
  uint32_t trust : 4 = 0;
};

// Gives out the arrays of a block one after another. The widest must come first.
class ArrayCutter {
 public:
  ArrayCutter(std::byte* start, size_t rows) : next_(start), rows_(rows) {}

  template <typename T>
  T* cut() {
    return reinterpret_cast<T*>(std::exchange(next_, next_ + rows_ * sizeof(T)));
  }

 private:
  std::byte* next_;
  size_t rows_;
};

// Rows are in the order of their begins.
struct ZoneColumns {
  uint64_t* begin_cycle = nullptr;
  uint32_t* cycles = nullptr;
  uint32_t* overhead_cycles = nullptr;
  SiteId* site = nullptr;
  ZoneShape* shape = nullptr;

  static constexpr size_t kRowBytes = 24;
  static ZoneColumns in(ArrayCutter arrays) {
    return {arrays.cut<uint64_t>(), arrays.cut<uint32_t>(), arrays.cut<uint32_t>(), arrays.cut<SiteId>(),
            arrays.cut<ZoneShape>()};
  }
  auto arrays() const { return std::tuple(begin_cycle, cycles, overhead_cycles, site, shape); }
};

// Events, data markers and totals. A total's count, min and max are in RiscRun::totals.
struct PointColumns {
  uint64_t* cycle = nullptr;
  uint64_t* value = nullptr;
  uint64_t* zones_before = nullptr;  // how many of its run's zone rows come before it
  SiteId* site = nullptr;
  PointShape* shape = nullptr;

  static constexpr size_t kRowBytes = 32;
  static PointColumns in(ArrayCutter arrays) {
    return {arrays.cut<uint64_t>(), arrays.cut<uint64_t>(), arrays.cut<uint64_t>(), arrays.cut<SiteId>(),
            arrays.cut<PointShape>()};
  }
  auto arrays() const { return std::tuple(cycle, value, zones_before, site, shape); }
};

template <typename Columns>
inline constexpr size_t kSlabRows = kSlabBytes / Columns::kRowBytes;

// For a slab that has no other rows.
template <typename Columns>
Columns columns_in(const Slab& slab) {
  return Columns::in({slab->bytes.data(), kSlabRows<Columns>});
}

// Successive rows of one run. A long block has a slab to itself, and short ones share.
struct Block {
  uint32_t slab = 0;
  uint16_t offset_bytes = 0;
  uint16_t rows = 0;
  uint16_t room = 0;  // how many rows its arrays have space for

  template <typename Columns>
  Columns columns(const Slab& held) const {
    return Columns::in({&held->bytes[offset_bytes], room});
  }
};

template <typename Columns>
void copy_rows(const Columns& from, size_t rows, const Columns& to, size_t to_row) {
  const auto copy_each = [&]<size_t... kColumn>(std::index_sequence<kColumn...>) {
    (std::copy_n(std::get<kColumn>(from.arrays()), rows, std::get<kColumn>(to.arrays()) + to_row), ...);
  };
  copy_each(std::make_index_sequence<std::tuple_size_v<decltype(from.arrays())>>());
}

// Where the rows of all of a store's runs live.
class RowSpace {
 public:
  struct Wide {
    uint64_t end_cycle = 0;
    uint64_t overhead_cycles = 0;
  };

  // Copies a few rows into a slab that they share with others.
  template <typename Columns>
  Block pack(const Columns& from, uint16_t rows) {
    const size_t bytes = rows * Columns::kRowBytes;
    if (!shared_ || shared_bytes_ + bytes > kSlabBytes) {
      if (shared_) slabs.release(shared_number_);
      shared_ = slabs.fresh();
      shared_number_ = slabs.add(shared_);
      shared_bytes_ = 0;
    }
    slabs.retain(shared_number_);
    const Block block{shared_number_, static_cast<uint16_t>(shared_bytes_), rows, rows};
    shared_bytes_ += bytes;
    copy_rows(from, rows, block.columns<Columns>(shared_), 0);
    return block;
  }

  Slabs slabs;
  std::vector<Wide> wide;  // zones of over 2^32 cycles are few

 private:
  Slab shared_;
  uint32_t shared_number_ = 0;
  size_t shared_bytes_ = 0;
};

// The blocks of one run, which it uses until it goes.
struct RunRows {
  RunRows(std::shared_ptr<RowSpace> in, uint32_t run_number) : space(std::move(in)), number(run_number) {}
  RunRows(const RunRows&) = delete;
  RunRows& operator=(const RunRows&) = delete;
  ~RunRows() {
    for (const std::vector<Block>* blocks : {&zones, &points}) {
      for (const Block& block : *blocks) space->slabs.release(block.slab);
    }
  }

  std::shared_ptr<RowSpace> space;
  uint32_t number;  // among the store's runs, in the order that they began
  std::vector<Block> zones;
  std::vector<Block> points;
};

// Which block of its run a row is in, and where in that.
struct RowPlace {
  uint32_t block = 0;
  uint32_t row = 0;
};

// Appends rows to one run's blocks.
template <typename Columns>
class ColumnWriter {
 public:
  void start(RowSpace& space, std::vector<Block>& blocks) {
    space_ = &space;
    blocks_ = &blocks;
    size_ = 0;
  }

  // The caller fills in that row of open().
  RowPlace add_row() {
    if (used_ == kSlabRows<Columns>) seal();
    if (!slab_) open_slab(space_->slabs.fresh());
    ++size_;
    return {static_cast<uint32_t>(blocks_->size()), used_++};
  }
  // Adds the first rows of a slab that is not in the store. Returns the place of the first.
  RowPlace add_rows(Slab slab, uint32_t rows) {
    size_ += rows;
    if (used_ > 0 && rows < kLongBlockRows && used_ + rows <= kSlabRows<Columns>) {
      copy_rows(columns_in<Columns>(slab), rows, open_, used_);
      space_->slabs.recycle(std::move(slab));
    } else {
      seal();
      rest();
      open_slab(std::move(slab));
    }
    return {static_cast<uint32_t>(blocks_->size()), std::exchange(used_, used_ + rows)};
  }
  const Columns& open() const { return open_; }
  uint64_t size() const { return size_; }

  // Calls change(columns, row) for any row so far.
  void change(RowPlace place, auto change) {
    if (place.block == blocks_->size()) return change(open_, place.row);
    const Block& block = (*blocks_)[place.block];
    change(block.columns<Columns>(space_->slabs.to_write(block.slab)), place.row);
  }

  // Puts the rows so far in the store.
  void seal() {
    const auto rows = static_cast<uint16_t>(std::exchange(used_, 0));
    if (rows >= kLongBlockRows) {
      blocks_->push_back({space_->slabs.add(std::move(slab_)), 0, rows, kSlabRows<Columns>});
    } else if (rows > 0) {
      blocks_->push_back(space_->pack(open_, rows));
    }
  }

  // It holds no slab until it next has a row.
  void rest() {
    if (slab_) space_->slabs.recycle(std::move(slab_));
  }

 private:
  static constexpr size_t kLongBlockRows = kSlabRows<Columns> / 2;

  void open_slab(Slab slab) {
    slab_ = std::move(slab);
    open_ = columns_in<Columns>(slab_);
  }

  RowSpace* space_ = nullptr;
  std::vector<Block>* blocks_ = nullptr;
  Slab slab_;
  Columns open_;
  uint32_t used_ = 0;
  uint64_t size_ = 0;
};

// Reads one run's rows in order, with one block in memory.
template <typename Columns>
class ColumnReader {
 public:
  ColumnReader() = default;
  ColumnReader(Slabs& slabs, std::span<const Block> blocks) : slabs_(&slabs), rest_(blocks) {}

  // If true, `row` of `columns` is the next. The caller moves `row` on.
  bool has_row() { return row < rows_ || next_block(); }

  Columns columns;
  size_t row = 0;

 private:
  bool next_block() {
    if (rest_.empty()) return false;
    held_ = slabs_->to_read(rest_.front().slab);
    columns = rest_.front().template columns<Columns>(held_);
    rows_ = rest_.front().rows;
    row = 0;
    rest_ = rest_.subspan(1);
    return true;
  }

  Slabs* slabs_ = nullptr;
  std::span<const Block> rest_;
  Slab held_;
  size_t rows_ = 0;
};

}  // namespace opstamp
