// Which words of a tile's L1 are the counts of circular buffers and semaphores, and who wrote to L1 lately.
#pragma once

#include <array>
#include <opstamp/resources.hpp>
#include <vector>

#include "host/base/steps.hpp"

namespace opstamp::waits {

struct SyncWords {
  uint32_t address = 0;  // of the launch's resources
  LaunchResources lists;

  // Of kind kNone for any other address.
  SyncObject object_at(uint32_t word_address) const {
    const uint32_t offset = word_address - address;
    if (offset >= lists.semaphores.offset + lists.semaphores.count * sizeof(uint32_t)) return {};
    if (offset >= lists.semaphores.offset)
      return {SyncObject::kSemaphore, (offset - lists.semaphores.offset) / 4};
    if (offset >= lists.circular_buffers.offset) {
      constexpr uint32_t kBytes = sizeof(CircularBufferState);
      const uint32_t inside = offset - lists.circular_buffers.offset;
      if (inside % kBytes == offsetof(CircularBufferState, pushed))
        return {SyncObject::kPushed, inside / kBytes};
      if (inside % kBytes == offsetof(CircularBufferState, popped))
        return {SyncObject::kPopped, inside / kBytes};
    }
    const uint32_t arrival = offset - offsetof(LaunchResources, trisc_arrivals);
    return arrival < sizeof lists.trisc_arrivals ? SyncObject{SyncObject::kTrisc, arrival / 4} : SyncObject{};
  }
};

class StepRecorder;

// A store, or a transfer as it lands.
struct L1Write {
  uint32_t address = 0;
  uint32_t bytes = 0;
  uint32_t value = 0;
  uint32_t serial = 0;
  uint64_t cycle = 0;
  uint64_t step_cycle = 0;  // earlier for a transfer
  StepRecorder* writer = nullptr;
  uint32_t place = 0;  // the writer's
  uint32_t flag = 0;   // its count as a flag, once it has ended a wait

  bool covers(uint32_t byte_address) const { return byte_address - address < bytes; }
};

// A waiter sees a write within a few dozen cycles, so older ones are not needed.
class RecentWrites {
 public:
  void add(const L1Write& write) { writes_[count_++ % kKept] = write; }

  // From the latest back, until visit(write) returns false.
  void each_at(uint32_t address, uint32_t serial, auto visit) {
    for (uint64_t back = 1; back <= std::min(count_, kKept); ++back) {
      L1Write& write = writes_[(count_ - back) % kKept];
      if (write.covers(address) && (write.serial != serial || !visit(write))) return;
    }
  }

 private:
  static constexpr uint64_t kKept = 256;

  std::array<L1Write, kKept> writes_;
  uint64_t count_ = 0;
};

// What the five RISCs of a tile share.
struct TileWrites {
  RecentWrites to_counts;
  RecentWrites others;
  uint32_t flags = 0;
  std::vector<L1Write>
      new_flags;  // by transfers. Their issuers are told later, since other threads may run those
};

}  // namespace opstamp::waits
