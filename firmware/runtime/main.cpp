// The launch protocol: BRISC's loop, and that of the four RISCs under it.
#include "firmware.hpp"

namespace opstamp {
namespace {

constexpr uint32_t kBrisc = 0;
constexpr uint32_t kNcrisc = 1;
constexpr uint32_t kSubordinatesMask = (1U << OPSTAMP_RISC_COUNT) - 2;

void wait_for_subordinates() {
  for (uint32_t risc = kNcrisc; risc < OPSTAMP_RISC_COUNT; ++risc) {
    sleep_until([risc] { return mailbox().orders[risc].serial == 0; });
  }
}

void report_done(uint32_t risc) {
  set_flag(mailbox().orders[risc].serial, 0);
  wake(1U << kBrisc);
}

// L1 holds whatever an earlier run left, which could pass for a go word, an order or a page.
void boot() {
  volatile Mailbox& box = mailbox();
  for (uint32_t slot = 0; slot < kLaunchSlots; ++slot) {
    box.go[slot] = 0;
    box.launches[slot].op_id = OpId::kUntagged;
    box.launches[slot].enables = 0;
    box.launches[slot].flags = 0;
    box.launches[slot].trace_id = 0;
    box.launches[slot].replay = 0;
  }
  box.progress.started = 0;
  box.progress.done = 0;
  if constexpr (OPSTAMP_PROFILE) {
    if ((box.boot.flags & BootConfig::kCalibrates) != 0) calibrate(box.costs);
  }
  for (uint32_t risc = kNcrisc; risc < OPSTAMP_RISC_COUNT; ++risc) box.orders[risc].serial = 1;
  set_flag(box.boot.stage, BootConfig::kCleared);
  wake(kSubordinatesMask);
  init_profiler(kBrisc);
  wait_for_subordinates();
  set_flag(box.boot.stage, BootConfig::kReady);
}

void start_subordinates(const Order& order, bool misleads) {
  for (uint32_t risc = kNcrisc; risc < OPSTAMP_RISC_COUNT; ++risc) {
    const uint32_t error = risc == kNcrisc && misleads ? 1 : 0;
    volatile Order& theirs = mailbox().orders[risc];
    theirs.op_id = OpId{static_cast<uint32_t>(order.op_id) - error};
    theirs.message = order.message;
    theirs.enables = order.enables;
  }
  // The serials are the flags, and one fence serves all four.
  opstamp_port_fence();
  for (uint32_t risc = kNcrisc; risc < OPSTAMP_RISC_COUNT; ++risc)
    mailbox().orders[risc].serial = order.serial;
  wake(kSubordinatesMask);
}

[[noreturn]] void brisc_main() {
  boot();
  const bool tells_dispatcher = (mailbox().boot.flags & BootConfig::kTellsDispatcher) != 0;
  for (uint32_t launches = 1;; ++launches) {
    const uint32_t slot = (launches - 1) % kLaunchSlots;
    volatile uint32_t& go = mailbox().go[slot];
    volatile LaunchMessage& message = mailbox().launches[slot];
    uint32_t serial = 0;
    sleep_until([&] { return (serial = go) != 0; });
    const Order order{serial, message.op_id, reinterpret_cast<uintptr_t>(&message), message.enables};
    // The host must not find the launch unstarted once it has a marker.
    mailbox().progress.started = launches;
    begin_launch(kBrisc, order);
    start_subordinates(order, (message.flags & kLaunchMisleadNcrisc) != 0 &&
                                  message.misled_tile == OPSTAMP_REGISTER(CORE_XY));
    run_kernel(kBrisc, order);
    wait_for_subordinates();
    end_launch(order);
    // A go word that overtakes its message then runs no kernel, rather than one that has moved.
    message.enables = 0;
    go = 0;
    set_flag(mailbox().progress.done, launches);
    if (tells_dispatcher) tell_dispatcher_done();
  }
}

[[noreturn]] void subordinate_main(uint32_t risc) {
  sleep_until([] { return mailbox().boot.stage != BootConfig::kReset; });
  init_profiler(risc);
  const volatile Order& mine = mailbox().orders[risc];
  for (;;) {
    report_done(risc);
    uint32_t serial = 0;
    sleep_until([&] { return (serial = mine.serial) != 0; });
    const Order order{serial, mine.op_id, mine.message, mine.enables};
    begin_launch(risc, order);
    run_kernel(risc, order);
    end_launch(order);
  }
}

}  // namespace
}  // namespace opstamp

extern "C" [[noreturn]] void firmware_main() {
  const uint32_t risc = OPSTAMP_REGISTER(RISC_INDEX);
  if (opstamp::core_x() == OPSTAMP_DISPATCH_COLUMN) opstamp::dispatcher_tile_main(risc);
  if (risc == opstamp::kBrisc) opstamp::brisc_main();
  opstamp::subordinate_main(risc);
}
