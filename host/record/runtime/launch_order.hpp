// How launches reach a device, whichever way they are dispatched.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <set>

#include "host/record/runtime/device.hpp"
#include "host/record/runtime/faults.hpp"
#include "host/record/runtime/program.hpp"

namespace opstamp {

struct DispatchOptions {
  ProfilerOptions profiler;
  uint64_t max_cycles = 50'000'000;         // a launch that runs longer has hung
  const std::atomic<bool>* stop = nullptr;  // once set, the launches in progress are halted
  std::function<void(uint64_t cycle)> on_poll;
  Dispatch mode = Dispatch::kFast;
  bool uses_program_cache = true;   // under fast dispatch
  bool records_dispatcher = false;  // likewise
};

struct LaunchOrder {
  Launch launch;
  std::shared_ptr<const Program> program;
  std::set<Fault> faults;
  OpId previous_op_id = OpId::kUntagged;

  // How often it is sent: once, but for a fault.
  uint32_t sends() const {
    if (faults.contains(Fault::kSkipLaunch)) return 0;
    return faults.contains(Fault::kDoubleLaunch) ? 2 : 1;
  }
};

LaunchMessage message_for(const LaunchOrder& order, const L1Layout::Placement& placement);
// Applies the faults that concern the message.
void inject_into(LaunchMessage& message, const LaunchOrder& order, uint16_t device);

class Sender {
 public:
  // Lets the device run for a moment, draining it. Returns false once it is halted.
  using Pump = std::function<bool()>;

  virtual ~Sender() = default;

  // `earlier` are the launches that the device may not have finished.
  virtual void send(const LaunchOrder& order, const std::vector<const LaunchOrder*>& earlier) = 0;
  // One replay of a recording. The orders have successive serials. Returns false if send() must do it.
  virtual bool replay(const std::vector<LaunchOrder>& /*orders*/) { return false; }
  // Where what it has put in L1 ends, and a call to say that all that is gone.
  virtual uint32_t l1_end() const { return 0; }
  virtual void forget_l1() {}
};

}  // namespace opstamp
