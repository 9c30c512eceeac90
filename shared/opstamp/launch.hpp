// How the host starts a tile and launches work on it. Freestanding: firmware and host both include it.
#pragma once

#include <opstamp/format.h>
#include <opstamp/memory_map.h>

namespace opstamp {

// Chosen by the host for each launch.
enum class OpId : uint32_t { kUntagged = 0 };

inline constexpr uint32_t kCacheLineBytes = 64;
inline constexpr uint32_t kLaunchSlots = 8;

#define OPSTAMP_PIN_MEMBER(type, member, offset) OPSTAMP_STATIC_ASSERT(offsetof(type, member) == (offset))

struct KernelEntry {
  uint32_t address = 0;
  uint32_t image = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(KernelEntry) == 8);
OPSTAMP_PIN_MEMBER(KernelEntry, address, 0);
OPSTAMP_PIN_MEMBER(KernelEntry, image, 4);

// A fault to inject: on the misled tile, BRISC hands NCRISC an op id that is one too low.
inline constexpr uint16_t kLaunchMisleadNcrisc = 1;

struct alignas(kCacheLineBytes) LaunchMessage {
  OpId op_id = OpId::kUntagged;
  uint16_t enables = 0;  // a bit for each RISC that has a kernel
  uint16_t flags = 0;
  uint32_t trace_id = 0;
  uint32_t replay = 0;
  KernelEntry kernels[OPSTAMP_RISC_COUNT] = {};
  uint32_t resources = 0;  // the address of the LaunchResources
  uint32_t misled_tile = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(LaunchMessage) == kCacheLineBytes);
OPSTAMP_STATIC_ASSERT(alignof(LaunchMessage) == kCacheLineBytes);
OPSTAMP_PIN_MEMBER(LaunchMessage, op_id, 0);
OPSTAMP_PIN_MEMBER(LaunchMessage, enables, 4);
OPSTAMP_PIN_MEMBER(LaunchMessage, flags, 6);
OPSTAMP_PIN_MEMBER(LaunchMessage, trace_id, 8);
OPSTAMP_PIN_MEMBER(LaunchMessage, replay, 12);
OPSTAMP_PIN_MEMBER(LaunchMessage, kernels, 16);
OPSTAMP_PIN_MEMBER(LaunchMessage, resources, 56);

// The host writes this before it takes the tile out of reset.
struct BootConfig {
  enum Stage : uint32_t { kReset, kCleared, kReady };
  enum Flag : uint32_t {
    kCalibrates = 1,       // BRISC fills in Mailbox::costs
    kTellsDispatcher = 2,  // when each launch is done
    kStartsEmpty = 4,      // a launch waits until the host has read the last one's markers
  };

  uint32_t stage = kReset;  // raised by BRISC
  uint32_t buffers = 0;     // the address of BRISC's pages
  uint32_t buffer_stride_bytes = 0;
  uint32_t page_bytes = 0;
  uint32_t pages = 0;
  uint32_t on_full = OPSTAMP_ON_FULL_STALL;
  uint32_t flags = 0;
  uint32_t dispatcher_image = 0;  // if set, the dispatcher records its zones under this image id
};
OPSTAMP_STATIC_ASSERT(sizeof(BootConfig) == 32);
OPSTAMP_PIN_MEMBER(BootConfig, stage, 0);
OPSTAMP_PIN_MEMBER(BootConfig, buffers, 4);
OPSTAMP_PIN_MEMBER(BootConfig, buffer_stride_bytes, 8);
OPSTAMP_PIN_MEMBER(BootConfig, page_bytes, 12);
OPSTAMP_PIN_MEMBER(BootConfig, pages, 16);
OPSTAMP_PIN_MEMBER(BootConfig, on_full, 20);
OPSTAMP_PIN_MEMBER(BootConfig, flags, 24);
OPSTAMP_PIN_MEMBER(BootConfig, dispatcher_image, 28);

// The cycles that the profiler adds, measured on the running core.
struct MarkerCosts {
  uint32_t zone_cycles = 0;  // to the code around it, like the next three
  uint32_t event_cycles = 0;
  uint32_t data_cycles = 0;
  uint32_t sum_cycles = 0;
  uint32_t turn_cycles = 0;        // beyond the time from one page's close to the next one's opening
  uint32_t empty_zone_cycles = 0;  // what a zone with nothing in it reads, like the next two
  uint32_t empty_sum_cycles = 0;
  uint32_t empty_kernel_cycles = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(MarkerCosts) == 32);

// What BRISC hands to each RISC. `serial` is written last, and the RISC zeroes it when it is done.
struct Order {
  uint32_t serial;
  OpId op_id;
  uint32_t message;  // its address
  uint32_t enables;
};
OPSTAMP_STATIC_ASSERT(sizeof(Order) == 16);

// Counts of launches. A launch is done once its markers can be read.
struct LaunchProgress {
  uint32_t started = 0;
  uint32_t done = 0;
  uint32_t reserved[2] = {};
};
OPSTAMP_STATIC_ASSERT(sizeof(LaunchProgress) == 16);

// On the dispatcher's tile. The host's two words are 16 bytes apart, so that neither write holds up the
// other.
struct DispatchState {
  uint32_t queue_written_bytes = 0;
  uint32_t reserved_for_queue[3] = {};
  uint32_t clock_request = 0;  // the host changes this to ask for the time
  uint32_t reserved_for_clock[3] = {};
  uint64_t clock_cycle = 0;
  uint32_t clock_answer = 0;  // the request that clock_cycle answers
  uint32_t reserved_for_answer = 0;
  uint32_t queue_read_bytes = 0;
  uint32_t done_bits[2] = {};  // each tile adds its bit of a TileMask when it is done
  uint32_t reserved = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(DispatchState) == 64);
OPSTAMP_PIN_MEMBER(DispatchState, clock_request, 16);
OPSTAMP_PIN_MEMBER(DispatchState, clock_cycle, 32);
OPSTAMP_PIN_MEMBER(DispatchState, clock_answer, 40);
OPSTAMP_PIN_MEMBER(DispatchState, queue_read_bytes, 48);
OPSTAMP_PIN_MEMBER(DispatchState, done_bits, 52);

// Lies at OPSTAMP_MAILBOX_BASE.
struct Mailbox {
  LaunchMessage launches[kLaunchSlots];
  // The go word of each launch slot: the launch's serial, which is never 0. It is written after the
  // message and a fence, and BRISC zeroes it.
  uint32_t go[kLaunchSlots];
  LaunchProgress progress;
  opstamp_ring rings[OPSTAMP_RISC_COUNT];
  BootConfig boot;
  MarkerCosts costs;
  Order orders[OPSTAMP_RISC_COUNT];
  DispatchState dispatch;
};
static_assert(sizeof(Mailbox) <= OPSTAMP_MAILBOX_BYTES && OPSTAMP_MAILBOX_BASE % kCacheLineBytes == 0);
OPSTAMP_PIN_MEMBER(Mailbox, launches, 0);
OPSTAMP_PIN_MEMBER(Mailbox, go, 512);
OPSTAMP_PIN_MEMBER(Mailbox, progress, 544);
OPSTAMP_PIN_MEMBER(Mailbox, rings, 560);
OPSTAMP_PIN_MEMBER(Mailbox, boot, 720);
OPSTAMP_PIN_MEMBER(Mailbox, costs, 752);
OPSTAMP_PIN_MEMBER(Mailbox, orders, 784);
OPSTAMP_PIN_MEMBER(Mailbox, dispatch, 864);

#define OPSTAMP_MAILBOX_ADDRESS(member) \
  static_cast<uint32_t>(OPSTAMP_MAILBOX_BASE + offsetof(opstamp::Mailbox, member))

// The first words of a kernel image. Addresses are in the kernel window.
struct KernelHeader {
  uint32_t entry;
  uint32_t data_source;  // the initial values, copied to `data` at each launch
  uint32_t data;
  uint32_t bss;
  uint32_t end;
  uint32_t constructors;
  uint32_t constructors_end;
  uint32_t sums_end;  // in local RAM
};
OPSTAMP_STATIC_ASSERT(sizeof(KernelHeader) == 32);

}  // namespace opstamp
