// Faults to inject into a launch. Each changes what the device is sent or does; the capture says nothing of
// it.
#pragma once

#include <array>
#include <string_view>

#include "host/base/run.hpp"

namespace opstamp {

enum class Fault : uint8_t {
  kStaleId,         // the message keeps the previous launch's id
  kWrongRiscId,     // on the first core of device 0, BRISC hands NCRISC another id
  kSkipLaunch,      // nothing is sent
  kDoubleLaunch,    // it is sent twice
  kNoFence,         // go follows the message with no fence between
  kUnpatchedCache,  // a program from the cache keeps the id of its first launch
  kClockJump,       // the clock of device 0's first core jumps ahead as the launch starts, and stays ahead
};
inline constexpr std::array<std::string_view, 7> kFaultNames{
    "stale-id", "wrong-risc-id", "skip-launch", "double-launch", "no-fence", "unpatched-cache", "clock-jump"};

struct Injection {
  Fault fault = Fault::kStaleId;
  OpId op_id = OpId::kUntagged;
};

// Reads FAULT@ID. Throws Error.
Injection parse_injection(std::string_view text);

}  // namespace opstamp
