// What a RISC does that ties it to others: waits, signals and transfers, with its work between them.
// docs/formats.md has their packed form.
#pragma once

#include "host/base/run.hpp"

namespace opstamp {

// What transfers take turns at.
struct Resource {
  // The links that leave a node; the ports out of its memory and into it; and DRAM itself.
  enum Part : uint8_t { kEast, kWest, kSouth, kNorth, kInject, kEject, kBank };

  CoreCoord node;
  Part part = kEast;

  auto operator<=>(const Resource&) const = default;  // NOLINT(modernize-use-nullptr): it has no pointer
};

struct ResourceUse {
  Resource resource;
  uint64_t cycle = 0;  // when the transfer came to it
  uint64_t queued_cycles = 0;
  uint64_t busy_cycles = 0;  // not kept in a capture
};

// A count that signals raise and waits watch. All but a key belong to one core.
struct SyncObject {
  enum Kind : uint8_t {
    kNone,
    kPushed,     // of the circular buffer `index`
    kPopped,     // likewise
    kSemaphore,  // by its number; in tt-metal's logs, by its address
    kTrisc,      // how often that TRISC has called sync_triscs()
    kFlag,       // any other word of L1, by its address. Its count is of the writes that ended waits
    kReads,      // these two count the RISC's own unfinished transfers, and so fall
    kWrites,
    kKey,  // of OPSTAMP_WAIT(); WaitGraph::keys has its name
  };

  Kind kind = kNone;
  uint32_t index = 0;

  bool is_barrier() const { return kind == kReads || kind == kWrites; }
  bool is_buffer() const { return kind == kPushed || kind == kPopped; }
  auto operator<=>(const SyncObject&) const = default;  // NOLINT(modernize-use-nullptr): it has no pointer
};

struct RiscStep {
  enum Kind : uint8_t { kWait, kSignal, kRead, kWrite, kEnd };
  enum class Outcome : uint8_t {
    kPassed,   // what it needed was there already
    kWoken,    // by `waker`
    kUnknown,  // it waited, and nothing recorded says for what or for whom
    kOpen,     // the run stopped first
  };
  struct Work {
    uint32_t place = 0;
    uint64_t cycles = 0;
  };

  Kind kind = kEnd;
  uint64_t work_cycle = 0;  // when the step before it ended
  uint64_t begin_cycle = 0;
  uint64_t end_cycle = 0;         // later only for a wait
  std::vector<Work> work;         // its places' shares of the time from `work_cycle` to `begin_cycle`
  uint64_t contended_cycles = 0;  // of that time
  uint32_t place = 0;
  SyncObject object;
  // What a wait needs its count to reach; or what a signal, or a transfer as it lands, sets it to or adds.
  int64_t count = 0;
  bool adds = false;
  CoreCoord peer;  // a transfer's other end; where a signal's object is; or a waker's core

  // Of a wait:
  Outcome outcome = Outcome::kPassed;
  bool is_polled = false;
  Risc waker = Risc::kBrisc;
  uint64_t waker_cycle = 0;  // when the step that woke it began
  uint64_t ready_cycle = 0;  // when that took effect

  // Of a transfer:
  uint32_t bytes = 0;
  uint64_t lands_cycle = 0;
  uint64_t done_cycle = 0;
  std::vector<ResourceUse> queues;  // those at which it had to wait

  bool is_transfer() const { return kind == kRead || kind == kWrite; }
  bool is_blocked() const { return kind == kWait && outcome != Outcome::kPassed; }
  uint64_t work_cycles() const { return begin_cycle - work_cycle; }
};

// Successive steps of one RISC's kernel. The last batch ends with a kEnd or an open wait.
struct StepBatch {
  RiscAddress where;
  uint32_t serial = 0;
  uint64_t first_cycle = 0;  // its first step's `work_cycle`
  std::string packed_steps;
  std::vector<uint32_t> buffer_pages;  // of the launch's circular buffers, in a kernel's first batch
  uint32_t number = 0;                 // from 0 in each kernel
};

inline constexpr size_t kStepsInABatch = 512;

// Its `work_cycle` must be the `end_cycle` of the step before.
void pack(const RiscStep& step, std::string& bytes);
// Reuses the memory of `steps`. Throws Error if they are malformed.
void unpack_steps(std::string_view bytes, uint64_t first_cycle, std::vector<RiscStep>& steps);

}  // namespace opstamp
