// The host's end of one RISC's ring. It says what to read and puts what was read in order; it does no
// I/O, and trusts nothing in device memory.
#pragma once

#include <opstamp/format.h>

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "host/base/run.hpp"

namespace opstamp {

struct RingShape {
  uint32_t buffer = 0;  // its address
  uint32_t page_bytes = 0;
  uint32_t pages = 0;
  OnFull on_full = OnFull::kStall;
};

class RingReader {
 public:
  struct Read {
    uint32_t address = 0;
    std::span<std::byte> into;
  };

  enum class When { kRunning, kLaunchDone, kHalted };

  // For a halted RISC, whose last page has neither a length nor a closing time.
  struct Halt {
    uint32_t cursor = 0;
    uint64_t cycle = 0;
  };

  explicit RingReader(const RingShape& shape) : shape_(shape) {}

  // The reads that `state` calls for. Do them in order, then read the ring's state again and call collect().
  std::vector<Read> plan(const opstamp_ring& state, When when);
  // The pages that are now sure, in order. `halt` must be given if and only if the plan was for kHalted.
  std::vector<PageWords> collect(const opstamp_ring& state_after, std::optional<Halt> halt = std::nullopt);

  // For the ring's `tail`.
  uint32_t tail() const { return tail_; }

 private:
  uint32_t address_of(uint32_t slot) const { return shape_.buffer + slot % shape_.pages * shape_.page_bytes; }
  PageWords page_in(uint32_t slot) const;
  void emit(PageWords page, std::vector<PageWords>& out);
  void collect_with_gap(std::vector<PageWords>& out);
  void collect_open_page(const Halt& halt, std::vector<PageWords>& out);

  RingShape shape_;
  uint32_t tail_ = 0;
  uint32_t next_sequence_ = 1;
  // Under kOverwrite: the last pages read. The firmware may have discarded one before it saw our `tail`,
  // and counted its markers as lost, so they are held until that can be ruled out.
  std::deque<PageWords> held_;

  // The plan in progress:
  uint32_t head_ = 0;
  bool is_final_ = false;
  bool is_halted_ = false;
  bool is_lost_ = false;
  std::optional<opstamp_gap> gap_;
  std::vector<uint32_t> copy_;  // of the ring's pages, in their places
};

}  // namespace opstamp
