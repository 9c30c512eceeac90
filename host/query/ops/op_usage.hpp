// What each launch used on each device: time spent waiting, and memory.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace opstamp {

// On the core that has the most, and over all cores.
struct Amount {
  uint64_t per_core = 0;
  uint64_t total = 0;
  bool operator==(const Amount&) const = default;
};

struct MemoryUsage {
  Amount code;
  Amount circular_buffers;
  Amount l1_tensors;
  Amount profiler_reserved;
  Amount profiler_records;  // written, whether kept or not
  uint64_t dram_tensor_bytes = 0;
  uint64_t fullest_risc_bytes = 0;  // of records
  bool operator==(const MemoryUsage&) const = default;
};

struct OpUsage {
  Amount kernel_cycles;                       // a core's is the span of its kernels
  std::map<std::string, Amount> wait_cycles;  // by the name of the sum zone, over a core's RISCs
  std::optional<MemoryUsage> memory;          // an imported log says nothing of it
  bool has_open_kernel = false;               // one never ended, so `kernel_cycles` is unknown, and left at 0
};

}  // namespace opstamp
