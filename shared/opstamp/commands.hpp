// Fast dispatch: what the host tells the dispatcher firmware. Freestanding.
#pragma once

#include <opstamp/launch.hpp>

namespace opstamp {

// In the dispatcher's L1, past the largest marker buffer. No command wraps around the queue's end.
inline constexpr uint32_t kReplayWindowBase = OPSTAMP_L1_BASE + 0x50000;
inline constexpr uint32_t kReplayWindowBytes = 32 << 10;
inline constexpr uint32_t kCommandQueueBase = OPSTAMP_L1_BASE + 0x60000;
inline constexpr uint32_t kCommandQueueBytes = 1 << 20;
inline constexpr uint32_t kMaxPayloadBytes = 16 << 10;
static_assert(kCommandQueueBase + kCommandQueueBytes <= OPSTAMP_L1_BASE + OPSTAMP_L1_BYTES);

// Bit 8y + x stands for the tile at (x, y).
using TileMask = uint64_t;

// A command starts on a cache line, and its payload follows it.
struct alignas(kCacheLineBytes) Command {
  enum Kind : uint32_t {
    kSkip,
    kWrite,   // `size` bytes of payload to `address` on each of `tiles`
    kLaunch,  // the payload, a LaunchMessage, to each of `tiles`; then go, once `waits` are idle
    kWait,    // until every launch so far is done
    kReplay,  // the `size` bytes of commands at `address` in DRAM bank 0, with `serial` added to theirs
  };

  uint32_t kind = kSkip;
  uint32_t bytes = kCacheLineBytes;  // to the next command
  TileMask tiles = 0;
  TileMask waits = 0;
  uint32_t address = 0;
  uint32_t size = 0;
  uint32_t serial = 0;
  uint32_t replay = 0;
  uint32_t omits_fence = 0;  // a fault to inject: go arrives before the message
};
OPSTAMP_STATIC_ASSERT(sizeof(Command) == kCacheLineBytes);
OPSTAMP_PIN_MEMBER(Command, tiles, 8);
OPSTAMP_PIN_MEMBER(Command, waits, 16);
OPSTAMP_PIN_MEMBER(Command, address, 24);
OPSTAMP_PIN_MEMBER(Command, size, 28);
OPSTAMP_PIN_MEMBER(Command, serial, 32);
OPSTAMP_PIN_MEMBER(Command, replay, 36);
OPSTAMP_PIN_MEMBER(Command, omits_fence, 40);
static_assert(sizeof(Command) + kMaxPayloadBytes <= kReplayWindowBytes);

}  // namespace opstamp
