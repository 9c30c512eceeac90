#include "host/store/slabs.hpp"

#include <utility>

#include "host/base/error.hpp"

namespace opstamp {

Slab Slabs::take_spare() {
  if (spares_.empty()) return std::make_shared_for_overwrite<SlabBytes>();
  Slab slab = std::move(spares_.back());
  spares_.pop_back();
  return slab;
}

// Memory that goes back to the system costs a fault for each of its pages when it is next used.
void Slabs::keep_spare(Slab slab) {
  if (slab.use_count() == 1) spares_.push_back(std::move(slab));
}

Slab Slabs::fresh() {
  const std::lock_guard lock(mutex_);
  return take_spare();
}

void Slabs::recycle(Slab slab) {
  const std::lock_guard lock(mutex_);
  keep_spare(std::move(slab));
}

uint32_t Slabs::add(Slab slab) {
  const std::lock_guard lock(mutex_);
  if (free_numbers_.empty()) {
    free_numbers_.push_back(entries_.size());
    entries_.emplace_back();
  }
  const uint32_t number = free_numbers_.back();
  free_numbers_.pop_back();
  entries_[number].users = 1;
  entries_[number].is_changed = true;
  admit(number, std::move(slab));
  return number;
}

void Slabs::retain(uint32_t number) {
  const std::lock_guard lock(mutex_);
  ++entries_[number].users;
}

void Slabs::release(uint32_t number) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[number];
  if (--entry.users > 0) return;
  free_numbers_.push_back(number);
  if (!entry.slab) return;
  --resident_;
  keep_spare(std::move(entry.slab));
}

Slab Slabs::pin(uint32_t number, bool changes) {
  const std::lock_guard lock(mutex_);
  Entry& entry = entries_[number];
  if (!entry.slab) {
    Slab slab = take_spare();
    file_.read_at(uint64_t{number} * kSlabBytes, slab->bytes);
    admit(number, std::move(slab));
  }
  entry.is_changed = entry.is_changed || changes;
  return entry.slab;
}

void Slabs::admit(uint32_t number, Slab slab) {
  // Two tries are enough to get back under the limit, and do not search through slabs that are all held.
  for (int tries = 0; tries < 2 && resident_ >= most_resident_ && !by_age_.empty(); ++tries) spill_oldest();
  entries_[number].slab = std::move(slab);
  ++resident_;
  if (!std::exchange(entries_[number].is_queued, true)) by_age_.push_back(number);
}

void Slabs::spill_oldest() {
  const uint32_t number = by_age_.front();
  by_age_.pop_front();
  Entry& entry = entries_[number];
  if (entry.slab.use_count() > 1) return by_age_.push_back(number);
  entry.is_queued = false;
  if (!entry.slab) return;
  try {
    if (entry.is_changed) file_.write_at(uint64_t{number} * kSlabBytes, entry.slab->bytes);
  } catch (const Error&) {
    // With no room on disk, a profile that fits in memory can still be read.
    most_resident_ = SIZE_MAX;
    return;
  }
  entry.is_changed = false;
  --resident_;
  keep_spare(std::move(entry.slab));
}

}  // namespace opstamp
