// One RISC's part of a launch: its firmware zone, and its kernel.
#include <opstamp/launch_context.hpp>

#include "firmware.hpp"

// Without the profiler, one instruction stands where each of its hooks would, for the retire trace.
#if OPSTAMP_PROFILE
#define HOOK(call, probe) call
#else
#define HOOK(call, probe) \
  asm volatile(OPSTAMP_PROBE(probe, "0") "mv t0, %0" ::"r"(order.serial) : "t0", "memory")
#endif

namespace opstamp {
namespace {

constexpr uint32_t kTurnSavedBytes = 12;  // the page turn keeps three registers after the stream
static_assert(OPSTAMP_PROFILER_STATE_BASE + sizeof(opstamp_stream) + kTurnSavedBytes <= OPSTAMP_SUMS_BASE);
static_assert(OPSTAMP_SUMS_BASE + OPSTAMP_MAX_SUMS * sizeof(opstamp_sum) <=
              OPSTAMP_LOCAL_BASE + OPSTAMP_LOCAL_BYTES);

bool has_kernel(uint32_t risc, const Order& order) { return (order.enables >> risc & 1) != 0; }

// A kernel may stay in L1 from one launch to the next, and its variables must not.
void reset_variables(const KernelHeader& header) {
  const uint32_t* source = at<uint32_t>(header.data_source);
  volatile uint32_t* word = at<uint32_t>(header.data);
  for (const uint32_t* bss = at<uint32_t>(header.bss); word < bss; ++word) *word = *source++;
  for (const uint32_t* end = at<uint32_t>(header.end); word < end; ++word) *word = 0;
}

}  // namespace

void init_profiler(uint32_t risc) {
  if constexpr (OPSTAMP_PROFILE) {
    const volatile BootConfig& boot = mailbox().boot;
    const opstamp_config config{
        &mailbox().rings[risc], at<void>(boot.buffers + risc * boot.buffer_stride_bytes),
        boot.page_bytes,        boot.pages,
        boot.on_full,           boot.flags & BootConfig::kStartsEmpty};
    opstamp_init(&config);
  }
}

void begin_launch(uint32_t risc, const Order& order) {
  if constexpr (OPSTAMP_PROFILE) {
    const LaunchMessage& message = *at<LaunchMessage>(order.message);
    opstamp_port_stream()->launch = {static_cast<uint32_t>(order.op_id), order.serial,
                                     has_kernel(risc, order) ? message.kernels[risc].image : 0,
                                     message.trace_id, message.replay};
  }
  HOOK(opstamp_launch_open(), OPSTAMP_PROBE_BARE_LAUNCH_BEGIN);
}

void run_kernel(uint32_t risc, const Order& order) {
  using Function = void (*)();
  if (!has_kernel(risc, order)) return;
  const LaunchMessage& message = *at<LaunchMessage>(order.message);
  *at<LaunchContext>(OPSTAMP_LAUNCH_CONTEXT_BASE) = {static_cast<uint32_t>(order.op_id), message.resources};
  OPSTAMP_REGISTER(KERNEL_OFFSET) = message.kernels[risc].address - OPSTAMP_L1_BASE;
  opstamp_port_fence();
  // The window's addresses held the last kernel, which a core may have cached or prefetched.
  asm volatile(".option push\n.option arch, +zifencei\nfence.i\n.option pop" ::: "memory");

  const KernelHeader header = *at<KernelHeader>(OPSTAMP_KERNEL_BASE);
  reset_variables(header);
  auto* const sums = at<opstamp_sum>(OPSTAMP_SUMS_BASE);
  auto* const sums_end = at<opstamp_sum>(header.sums_end);
  if (OPSTAMP_PROFILE && sums != sums_end) opstamp_sums_reset(sums, sums_end);

  HOOK(opstamp_kernel_begin(), OPSTAMP_PROBE_BARE_KERNEL_BEGIN);
  for (uint32_t next = header.constructors; next < header.constructors_end; next += sizeof(Function)) {
    (*at<Function>(next))();
  }
  reinterpret_cast<Function>(header.entry)();
  HOOK(opstamp_kernel_end(), OPSTAMP_PROBE_BARE_KERNEL_END);

  // Done must mean that the kernel's data has arrived, even if it left out a barrier.
  sleep_until([] { return (OPSTAMP_REGISTER(DMA_READS) | OPSTAMP_REGISTER(DMA_WRITES)) == 0; });
  if (OPSTAMP_PROFILE && sums != sums_end) opstamp_sums_flush(sums, sums_end);
}

void end_launch([[maybe_unused]] const Order& order) {
  HOOK(opstamp_launch_end(), OPSTAMP_PROBE_BARE_LAUNCH_END);
}

}  // namespace opstamp
