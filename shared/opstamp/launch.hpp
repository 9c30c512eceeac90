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

// A fault to inject: BRISC hands NCRISC an op id that is one too low.
inline constexpr uint16_t kLaunchMisleadNcrisc = 1;

struct alignas(kCacheLineBytes) LaunchMessage {
  OpId op_id = OpId::kUntagged;
  uint16_t enables = 0;  // a bit for each RISC that has a kernel
  uint16_t flags = 0;
  uint32_t trace_id = 0;
  uint32_t replay = 0;
  KernelEntry kernels[OPSTAMP_RISC_COUNT] = {};
  uint32_t resources = 0;  // the address of the LaunchResources
  uint32_t reserved = 0;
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

  uint32_t stage = kReset;  // raised by BRISC
  uint32_t buffers = 0;     // the address of BRISC's pages
  uint32_t buffer_stride_bytes = 0;
  uint32_t page_bytes = 0;
  uint32_t pages = 0;
  uint32_t on_full = OPSTAMP_ON_FULL_STALL;
  uint32_t calibrate = 0;  // if set, BRISC fills in Mailbox::costs
  uint32_t reserved = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(BootConfig) == 32);
OPSTAMP_PIN_MEMBER(BootConfig, stage, 0);
OPSTAMP_PIN_MEMBER(BootConfig, buffers, 4);
OPSTAMP_PIN_MEMBER(BootConfig, buffer_stride_bytes, 8);
OPSTAMP_PIN_MEMBER(BootConfig, page_bytes, 12);
OPSTAMP_PIN_MEMBER(BootConfig, pages, 16);
OPSTAMP_PIN_MEMBER(BootConfig, on_full, 20);
OPSTAMP_PIN_MEMBER(BootConfig, calibrate, 24);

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

// Lies at OPSTAMP_MAILBOX_BASE.
struct Mailbox {
  LaunchMessage launches[kLaunchSlots];
  // The go word of each launch slot: the launch's serial, which is never 0. The host writes it after
  // the message and a fence. BRISC zeroes it once the launch's markers can be read.
  uint32_t go[kLaunchSlots];
  opstamp_ring rings[OPSTAMP_RISC_COUNT];
  BootConfig boot;
  MarkerCosts costs;
  Order orders[OPSTAMP_RISC_COUNT];
};
static_assert(sizeof(Mailbox) <= OPSTAMP_MAILBOX_BYTES && OPSTAMP_MAILBOX_BASE % kCacheLineBytes == 0);
OPSTAMP_PIN_MEMBER(Mailbox, launches, 0);
OPSTAMP_PIN_MEMBER(Mailbox, go, 512);
OPSTAMP_PIN_MEMBER(Mailbox, rings, 544);
OPSTAMP_PIN_MEMBER(Mailbox, boot, 704);
OPSTAMP_PIN_MEMBER(Mailbox, costs, 736);
OPSTAMP_PIN_MEMBER(Mailbox, orders, 768);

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
