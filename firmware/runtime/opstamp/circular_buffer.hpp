// Queues of pages in L1 between two RISCs of a tile.
#pragma once

#include <opstamp/launch_context.hpp>

namespace opstamp {

// A handle to one of the launch's circular buffers. One RISC may use its back, and one its front.
class CircularBuffer {
 public:
  OPSTAMP_ALWAYS_INLINE explicit CircularBuffer(uint32_t index)
      : state_(*at<CircularBufferState>(
            detail::address_in<CircularBufferState>(OPSTAMP_RESOURCE(circular_buffers), index))) {}

  uint32_t pages() const { return state_.pages; }
  uint32_t page_bytes() const { return state_.page_bytes; }

  // The TRISCs' waits have the names that tt-metal's reports look for.
  OPSTAMP_ALWAYS_INLINE void reserve_back(uint32_t count = 1) const {
    detail::require(count <= pages());
    const uint32_t needed = state_.pushed + count - pages();
    if (OPSTAMP_PROFILE && risc_index() >= kFirstTrisc) {
      OPSTAMP_SUM_ZONE("CB-COMPUTE-RESERVE-BACK");
      wait_for(state_.popped, needed);
    } else {
      OPSTAMP_SUM_ZONE("CB-RESERVE-BACK");
      wait_for(state_.popped, needed);
    }
  }

  OPSTAMP_ALWAYS_INLINE void wait_front(uint32_t count = 1) const {
    detail::require(count <= pages());
    const uint32_t needed = state_.popped + count;
    if (OPSTAMP_PROFILE && risc_index() >= kFirstTrisc) {
      OPSTAMP_SUM_ZONE("CB-COMPUTE-WAIT-FRONT");
      wait_for(state_.pushed, needed);
    } else {
      OPSTAMP_SUM_ZONE("CB-WAIT-FRONT");
      wait_for(state_.pushed, needed);
    }
  }

  // Page `index` of those reserved, or waited for. Two pages need not be adjacent.
  template <typename T = uint32_t>
  T* back(uint32_t index = 0) const {
    return at<T>(state_.address + wrapped(state_.back + index) * page_bytes());
  }
  template <typename T = uint32_t>
  const T* front(uint32_t index = 0) const {
    return at<T>(state_.address + wrapped(state_.front + index) * page_bytes());
  }

  void push_back(uint32_t count = 1) const { advance(state_.back, state_.pushed, count); }
  void pop_front(uint32_t count = 1) const { advance(state_.front, state_.popped, count); }

 private:
  OPSTAMP_ALWAYS_INLINE static void wait_for(const volatile uint32_t& counter, uint32_t needed) {
    sleep_until([&] { return static_cast<int32_t>(counter - needed) >= 0; });
  }

  uint32_t wrapped(uint32_t page) const { return page >= pages() ? page - pages() : page; }

  void advance(volatile uint32_t& page, volatile uint32_t& counter, uint32_t count) const {
    const uint32_t next_page = wrapped(page + count);
    set_flag(counter, counter + count);
    page = next_page;  // only this RISC reads it
    wake();
  }

  volatile CircularBufferState& state_;
};

// Waits until all three TRISCs have called it as often. Each then sees what the others stored before.
OPSTAMP_ALWAYS_INLINE void sync_triscs() {
  const uint32_t mine = risc_index() - kFirstTrisc;
  detail::require(mine < 3);
  volatile uint32_t* arrivals = at<uint32_t>(OPSTAMP_RESOURCE(trisc_arrivals));
  const uint32_t round = arrivals[mine] + 1;
  set_flag(arrivals[mine], round);
  wake(7U << kFirstTrisc);
  OPSTAMP_SUM_ZONE("TRISC-SYNC");
  sleep_until([&] { return arrivals[0] >= round && arrivals[1] >= round && arrivals[2] >= round; });
}

}  // namespace opstamp
