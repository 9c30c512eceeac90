// Asynchronous transfers between this tile's L1 and DRAM or another tile, and semaphores.
#pragma once

#include <opstamp/launch_context.hpp>

// If 1, each transfer is a data marker: the peer's node in the high word, and the bytes in the low.
#ifndef OPSTAMP_RECORD_TRANSFERS
#define OPSTAMP_RECORD_TRANSFERS 0
#endif

namespace opstamp {

// What the network calls a place in L1. A kernel's variables have the same one on each of its tiles.
inline uint32_t l1_address(const volatile void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const uint32_t offset = address - OPSTAMP_KERNEL_BASE;
  return offset < OPSTAMP_KERNEL_WINDOW_BYTES ? OPSTAMP_L1_BASE + OPSTAMP_REGISTER(KERNEL_OFFSET) + offset
                                              : address;
}

inline Remote on_core(uint32_t x, uint32_t y, const volatile void* pointer) {
  return {x | y << 8, l1_address(pointer)};
}

namespace detail {

// `pending` is the register that counts this kind.
OPSTAMP_ALWAYS_INLINE void issue(uint32_t kind, volatile uint32_t& pending, uint32_t local, Remote remote,
                                 uint32_t size) {
  constexpr uint32_t kMaxPending = 256;
  opstamp_port_fence();
  if (pending >= kMaxPending) sleep_until([&] { return pending < kMaxPending; });
  OPSTAMP_REGISTER(DMA_LOCAL) = local;
  OPSTAMP_REGISTER(DMA_REMOTE) = remote.address;
  OPSTAMP_REGISTER(DMA_SIZE) = size;
  OPSTAMP_REGISTER(DMA_COMMAND) = kind | remote.node;
}

}  // namespace detail

// The bytes are there after read_barrier().
OPSTAMP_ALWAYS_INLINE void async_read(Remote from, volatile void* to, uint32_t bytes) {
  if constexpr (OPSTAMP_RECORD_TRANSFERS) OPSTAMP_DATA("DMA-READ", uint64_t{from.node} << 32 | bytes);
  detail::issue(OPSTAMP_DMA_READ, OPSTAMP_REGISTER(DMA_READS), l1_address(to), from, bytes);
}

// The source may change only after write_barrier(). Writes from one tile to one node arrive in order.
OPSTAMP_ALWAYS_INLINE void async_write(const volatile void* from, Remote to, uint32_t bytes) {
  if constexpr (OPSTAMP_RECORD_TRANSFERS) OPSTAMP_DATA("DMA-WRITE", uint64_t{to.node} << 32 | bytes);
  detail::issue(OPSTAMP_DMA_WRITE, OPSTAMP_REGISTER(DMA_WRITES), l1_address(from), to, bytes);
}

OPSTAMP_ALWAYS_INLINE void read_page(Tensor tensor, uint32_t id, volatile void* to) {
  async_read(tensor.page(id), to, tensor.page_bytes());
}

OPSTAMP_ALWAYS_INLINE void write_page(const volatile void* from, Tensor tensor, uint32_t id) {
  async_write(from, tensor.page(id), tensor.page_bytes());
}

// These two wait for all of this RISC's transfers of that kind.
OPSTAMP_ALWAYS_INLINE void read_barrier() {
  OPSTAMP_SUM_ZONE("DMA-READ-BARRIER");
  sleep_until([] { return OPSTAMP_REGISTER(DMA_READS) == 0; });
}

OPSTAMP_ALWAYS_INLINE void write_barrier() {
  OPSTAMP_SUM_ZONE("DMA-WRITE-BARRIER");
  sleep_until([] { return OPSTAMP_REGISTER(DMA_WRITES) == 0; });
}

// A word on each of the launch's tiles, which starts at 0.
OPSTAMP_ALWAYS_INLINE volatile uint32_t& semaphore(uint32_t index) {
  return *at<volatile uint32_t>(detail::address_in<uint32_t>(OPSTAMP_RESOURCE(semaphores), index));
}

// Atomic, and ordered like a write. The tile may be this one.
OPSTAMP_ALWAYS_INLINE void semaphore_add(uint32_t index, uint32_t x, uint32_t y, uint32_t amount = 1) {
  const Remote remote = on_core(x, y, &semaphore(index));
  if constexpr (OPSTAMP_RECORD_TRANSFERS)
    OPSTAMP_DATA("DMA-WRITE", uint64_t{remote.node} << 32 | sizeof amount);
  detail::issue(OPSTAMP_DMA_ADD, OPSTAMP_REGISTER(DMA_WRITES), 0, remote, amount);
}

OPSTAMP_ALWAYS_INLINE void semaphore_wait(uint32_t index, uint32_t at_least) {
  const volatile uint32_t& word = semaphore(index);
  OPSTAMP_SUM_ZONE("SEMAPHORE-WAIT");
  sleep_until([&] { return word >= at_least; });
}

}  // namespace opstamp
