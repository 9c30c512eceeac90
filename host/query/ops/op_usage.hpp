// What each launch used on each device: time spent waiting, and memory.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "host/store/records.hpp"

namespace opstamp {

// On the core that has the most, and over all cores.
struct Amount {
  uint64_t per_core = 0;
  uint64_t total = 0;
};

struct MemoryUsage {
  Amount code;
  Amount circular_buffers;
  Amount l1_tensors;
  Amount profiler_reserved;
  Amount profiler_records;  // written, whether kept or not
  uint64_t dram_tensor_bytes = 0;
  uint64_t fullest_risc_bytes = 0;  // of records
};

struct OpUsage {
  Amount kernel_cycles;                       // a core's is the span of its kernels
  std::map<std::string, Amount> wait_cycles;  // by the name of the sum zone, over a core's RISCs
  std::optional<MemoryUsage> memory;          // an imported log says nothing of it
};

class OpUsages final : public ProfileSink {
 public:
  void begin(const RunInfo& run, const SiteTable& sites) override;
  void image(const Image& image) override { image_bytes_[image.id] = image.bytes; }
  void op(const OpRecord& op) override;

  const OpUsage* find(uint32_t serial, uint16_t device) const;

 private:
  MemoryUsage memory_of(const OpRecord& op) const;

  RunInfo run_;
  const SiteTable* sites_ = nullptr;
  std::map<uint32_t, uint32_t> image_bytes_;
  std::map<std::pair<uint32_t, uint16_t>, OpUsage> usages_;
};

}  // namespace opstamp
