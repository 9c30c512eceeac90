// One launch's kernels and arguments, and their places in L1.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "host/runtime/executable.hpp"

namespace opstamp {

inline constexpr size_t kMaxArgs = 1024;

struct Program {
  std::string name;
  OpId op_id = OpId::kUntagged;
  std::vector<CoreCoord> cores;  // empty for the whole grid
  std::array<std::shared_ptr<const Kernel>, kRiscs.size()> kernels;
  std::vector<uint32_t> args;
};

// Every tile's L1 is laid out alike: firmware, mailbox, each RISC's marker buffer between guards, then
// the kernels and arguments of the launch at hand.
class L1Layout {
 public:
  // Throws Error if the options are out of range, or contradict each other.
  explicit L1Layout(const ProfilerOptions& options);

  static constexpr uint32_t kGuardBytes = 48;

  uint32_t page_bytes() const { return page_bytes_of(buffer_bytes_); }
  uint32_t pages() const { return buffer_bytes_ / page_bytes(); }
  uint32_t buffer_stride_bytes() const { return buffer_bytes_ + OPSTAMP_GAP_AREA_BYTES + kGuardBytes; }
  uint32_t buffer(Risc risc) const { return kBuffersBase + index_of(risc) * buffer_stride_bytes(); }
  uint32_t gaps(Risc risc) const { return buffer(risc) + buffer_bytes_; }
  uint32_t kernels_base() const { return kBuffersBase + kRiscs.size() * buffer_stride_bytes(); }

  struct Placement {
    std::array<uint32_t, kRiscs.size()> kernels{};
    uint32_t args = 0;
  };

  // Throws Error, with the bytes over, if the program does not fit, or one kernel is over `max_kernel_bytes`.
  Placement place(const Program& program, std::optional<uint32_t> max_kernel_bytes) const;

 private:
  static constexpr uint32_t kBuffersBase = OPSTAMP_MAILBOX_BASE + OPSTAMP_MAILBOX_BYTES + 64;

  uint32_t buffer_bytes_;
};

}  // namespace opstamp
