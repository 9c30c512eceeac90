// The store's memory: slabs of one size, of which all but a few wait in a temporary file.
#pragma once

#include <array>
#include <cstring>
#include <deque>
#include <memory>
#include <mutex>
#include <vector>

#include "host/base/files.hpp"

namespace opstamp {

inline constexpr size_t kSlabBytes = 36 << 10;

struct alignas(64) SlabBytes {
  std::array<std::byte, kSlabBytes> bytes;
};

// While it is held, its slab stays in memory.
using Slab = std::shared_ptr<SlabBytes>;

// Any thread may call any of these.
class Slabs {
 public:
  static constexpr size_t kUsualResidentBytes = 512 << 10;

  void set_resident_bytes(size_t bytes) { most_resident_ = bytes / kSlabBytes; }

  // One that is not in the store yet. Its bytes are stale.
  Slab fresh();
  // Takes back one that was never added, for fresh() to give again.
  void recycle(Slab slab);
  // Returns its number. It has one user, until release().
  uint32_t add(Slab slab);
  void retain(uint32_t number);
  void release(uint32_t number);

  // These throw Error if it cannot be read back.
  Slab to_read(uint32_t number) { return pin(number, false); }
  Slab to_write(uint32_t number) { return pin(number, true); }

 private:
  struct Entry {
    Slab slab;  // null while it is in the file
    uint32_t users = 0;
    bool is_changed = false;  // since it was last in the file
    bool is_queued = false;
  };

  Slab pin(uint32_t number, bool changes);
  Slab take_spare();
  void keep_spare(Slab slab);
  void admit(uint32_t number, Slab slab);
  void spill_oldest();

  std::mutex mutex_;
  std::vector<Entry> entries_;
  std::vector<uint32_t> free_numbers_;
  std::vector<Slab> spares_;
  std::deque<uint32_t> by_age_;  // every resident slab, and some that have been released since
  size_t resident_ = 0;
  size_t most_resident_ = kUsualResidentBytes / kSlabBytes;
  ScratchFile file_{"keep a long profile's rows"};
};

// Like a vector, in slabs. One thread at a time may use it.
template <typename Row>
class SlabVector {
 public:
  explicit SlabVector(Slabs& slabs) : slabs_(slabs) {}

  uint64_t size() const { return size_; }

  void resize(uint64_t size) {
    size_ = size;
    while (numbers_.size() * kRows < size) numbers_.push_back(slabs_.add(slabs_.fresh()));
  }
  void push_back(const Row& row) {
    resize(size_ + 1);
    set(size_ - 1, row);
  }
  void set(uint64_t index, const Row& row) { std::memcpy(place_of(index, true), &row, sizeof row); }
  Row operator[](uint64_t index) const {
    Row row;
    std::memcpy(static_cast<void*>(&row), place_of(index, false), sizeof row);
    return row;
  }

 private:
  static_assert(std::is_trivially_copyable_v<Row>);
  static constexpr size_t kRows = kSlabBytes / sizeof(Row);

  std::byte* place_of(uint64_t index, bool changes) const {
    if (index / kRows != held_index_ || (changes && !is_held_to_write_)) {
      held_ = changes ? slabs_.to_write(numbers_[index / kRows]) : slabs_.to_read(numbers_[index / kRows]);
      held_index_ = index / kRows;
      is_held_to_write_ = changes;
    }
    return &held_->bytes[index % kRows * sizeof(Row)];
  }

  Slabs& slabs_;
  std::vector<uint32_t> numbers_;
  uint64_t size_ = 0;
  mutable Slab held_;
  mutable uint64_t held_index_ = UINT64_MAX;
  mutable bool is_held_to_write_ = false;
};

}  // namespace opstamp
