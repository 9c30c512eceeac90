#pragma once

#include <cstdint>
#include <string>
#include <vector>

// All of them happen to hart 1. The last three are the testbench's own: it misreports what the hart retired.
enum class Fault {
  kNone,
  kSkip,
  kRepeat,
  kSwap,
  kStaleId,
  kWrongHart,
  kNoBoot,
  kHang,
  kWrongCycle,
  kWrongValue,
  kWrongData,
};

struct Options {
  uint32_t launches = 100'000;
  uint32_t abort_at = 0;  // a launch's number, from 1
  uint32_t fault_at = 0;
  uint32_t poll_cycles = 0;  // 0 leaves the link's default
  std::string on_full;
  std::string dump;
  Fault fault = Fault::kNone;
  bool link = true;
  bool audit = true;
  bool serials = true;
  bool stamp_unit = false;
};

// Throws std::invalid_argument.
Options parse_options(const std::vector<std::string>& flags);
