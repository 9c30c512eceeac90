// What the host gave this launch. Asking for something that it did not give traps.
#pragma once

#include <opstamp/resources.hpp>
#include <opstamp/tile_registers.hpp>

namespace opstamp {

// The firmware leaves this at OPSTAMP_LAUNCH_CONTEXT_BASE.
struct LaunchContext {
  uint32_t op_id;
  uint32_t resources;  // the address of the LaunchResources
};
static_assert(OPSTAMP_LAUNCH_CONTEXT_BASE + sizeof(LaunchContext) <= OPSTAMP_PROFILER_STATE_BASE);

namespace detail {

// For words that cannot change during a launch. The compiler may hoist this out of a loop, past
// markers, which it may not do with a plain load. So markers do not add loads to the loop.
OPSTAMP_ALWAYS_INLINE uint32_t load_constant(uint32_t address) {
  uint32_t value;
  asm("lw %0, 0(%1)" : "=r"(value) : "r"(address));
  return value;
}

OPSTAMP_ALWAYS_INLINE void require(bool condition) {
  if (condition) return;
  asm volatile("ecall");
  __builtin_unreachable();
}

OPSTAMP_ALWAYS_INLINE uint32_t resources() {
  return load_constant(OPSTAMP_LAUNCH_CONTEXT_BASE + offsetof(LaunchContext, resources));
}

// `list` is the address of a ResourceList.
OPSTAMP_ALWAYS_INLINE uint32_t count_of(uint32_t list) {
  return load_constant(list + offsetof(ResourceList, count));
}

template <typename T>
OPSTAMP_ALWAYS_INLINE uint32_t address_in(uint32_t list, uint32_t index) {
  require(index < count_of(list));
  return resources() + load_constant(list + offsetof(ResourceList, offset)) + index * sizeof(T);
}

}  // namespace detail

#define OPSTAMP_RESOURCE(member) (opstamp::detail::resources() + offsetof(opstamp::LaunchResources, member))

inline uint32_t op_id() {
  return detail::load_constant(OPSTAMP_LAUNCH_CONTEXT_BASE + offsetof(LaunchContext, op_id));
}

inline uint32_t arg_count() { return detail::count_of(OPSTAMP_RESOURCE(args)); }

OPSTAMP_ALWAYS_INLINE uint32_t arg(uint32_t index) {
  return detail::load_constant(detail::address_in<uint32_t>(OPSTAMP_RESOURCE(args), index));
}

// One of the launch's tensors, as a list of pages.
class Tensor {
 public:
  OPSTAMP_ALWAYS_INLINE explicit Tensor(uint32_t index)
      : view_(detail::address_in<TensorView>(OPSTAMP_RESOURCE(tensors), index)) {}

  uint32_t pages() const { return detail::count_of(view_ + offsetof(TensorView, pages)); }
  uint32_t page_bytes() const { return detail::load_constant(view_ + offsetof(TensorView, page_bytes)); }
  OPSTAMP_ALWAYS_INLINE Remote page(uint32_t id) const {
    return *at<Remote>(detail::address_in<Remote>(view_ + offsetof(TensorView, pages), id));
  }
  // If so, page(id).address is a pointer.
  OPSTAMP_ALWAYS_INLINE bool is_here(uint32_t id) const { return page(id).node == OPSTAMP_REGISTER(CORE_XY); }

 private:
  uint32_t view_;
};

}  // namespace opstamp
