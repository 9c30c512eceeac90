// One launch's kernels and arguments, and their places in L1.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <opstamp/resources.hpp>
#include <optional>
#include <vector>

#include "host/record/runtime/executable.hpp"

namespace opstamp {

inline constexpr uint32_t kL1End = OPSTAMP_L1_BASE + OPSTAMP_L1_BYTES;

constexpr uint64_t in_cache_lines(uint64_t bytes) {
  return (bytes + kCacheLineBytes - 1) / kCacheLineBytes * kCacheLineBytes;
}

struct CircularBufferSpec {
  uint32_t page_bytes = 4096;  // a multiple of 4
  uint32_t pages = 2;
};

struct PageTable {
  uint32_t page_bytes = 0;
  std::vector<Remote> pages;
};

struct Program {
  std::string name;
  OpId op_id = OpId::kUntagged;
  std::vector<CoreCoord> cores;  // empty for the whole grid
  std::array<std::shared_ptr<const Kernel>, kRiscs.size()> kernels;
  std::vector<uint32_t> args;
  std::map<CoreCoord, std::vector<uint32_t>> core_args;  // each core's own, after `args`
  std::vector<CircularBufferSpec> circular_buffers;
  uint32_t semaphores = 0;
  OpDetails details;
  // A Queue sets these two.
  std::vector<std::shared_ptr<const PageTable>> tensors;
  uint32_t l1_limit = kL1End;  // where tensors start
};

// Throws Error.
void check_in_grid(CoreCoord core, const Chip& chip);

// Every tile's L1 is laid out alike: firmware, mailbox, each RISC's marker buffer between guards, then
// the circular buffers, kernels and resources of the launch at hand. Tensors fill it from the top.
class L1Layout {
 public:
  // Throws Error if the options are out of range, or contradict each other.
  explicit L1Layout(const ProfilerOptions& options);

  static constexpr uint32_t kGuardBytes = 48;

  uint32_t page_bytes() const { return page_bytes_of(buffer_bytes_); }
  uint32_t pages() const { return buffer_bytes_ / page_bytes(); }
  uint32_t buffer_stride_bytes() const { return buffer_bytes_ + extra_bytes_ + kGuardBytes; }
  Stamp stamp() const { return stamp_; }
  uint32_t buffer(Risc risc) const { return kBuffersBase + index_of(risc) * buffer_stride_bytes(); }
  uint32_t gaps(Risc risc) const { return buffer(risc) + buffer_bytes_; }
  uint32_t programs_base() const { return kBuffersBase + kRiscs.size() * buffer_stride_bytes(); }

  struct Placement {
    std::array<uint32_t, kRiscs.size()> kernels{};
    uint32_t resources = 0;
    uint32_t circular_buffers = 0;
  };

  // Throws Error, with the bytes over, if the program does not fit, or one kernel is over `max_kernel_bytes`.
  Placement place(const Program& program, std::optional<uint32_t> max_kernel_bytes) const;

 private:
  static constexpr uint32_t kBuffersBase = OPSTAMP_MAILBOX_BASE + OPSTAMP_MAILBOX_BYTES + 64;

  uint32_t buffer_bytes_;
  Stamp stamp_;
  uint32_t extra_bytes_;  // the gaps after the ring, or the stamp unit's table before it
};

}  // namespace opstamp
