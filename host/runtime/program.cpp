#include "host/runtime/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/model/error.hpp"
#include "host/model/text.hpp"

namespace opstamp {
namespace {

static_assert((OPSTAMP_GAP_AREA_BYTES + L1Layout::kGuardBytes) % kCacheLineBytes == 0);

uint64_t aligned(uint64_t bytes) { return (bytes + kCacheLineBytes - 1) / kCacheLineBytes * kCacheLineBytes; }

std::string markers_advice(const Kernel& kernel, Risc risc) {
  if (kernel.sites.empty()) return "";
  return fmt::format("; it has {}, which leaving \"{}\" out of the step's profile list compiles out",
                     counted(kernel.sites.size(), "marker site"), key_of(risc));
}

}  // namespace

L1Layout::L1Layout(const ProfilerOptions& options) : buffer_bytes_(options.buffer_bytes) {
  if (buffer_bytes_ < kMinBufferBytes || buffer_bytes_ > kMaxBufferBytes ||
      buffer_bytes_ % OPSTAMP_MIN_PAGE_BYTES != 0) {
    throw Error(fmt::format("buffer_bytes is {}, and must be a multiple of {} from {} to {}", buffer_bytes_,
                            OPSTAMP_MIN_PAGE_BYTES, kMinBufferBytes, kMaxBufferBytes));
  }
  if (options.on_full == OnFull::kStall && options.drain == Drain::kEnd) {
    throw Error(
        "drain = \"end\" would leave a stalled RISC waiting for ever; set on_full to \"drop\" or "
        "\"overwrite\"");
  }
}

L1Layout::Placement L1Layout::place(const Program& program, std::optional<uint32_t> max_kernel_bytes) const {
  if (program.args.size() > kMaxArgs) {
    throw Error(
        fmt::format("{} are over the limit of {}", counted(program.args.size(), "argument"), kMaxArgs));
  }
  Placement placement;
  uint64_t next = kernels_base();
  std::optional<Risc> largest;
  for (const Risc risc : kRiscs) {
    const Kernel* kernel = program.kernels[index_of(risc)].get();
    if (kernel == nullptr) continue;
    if (max_kernel_bytes && kernel->l1_bytes > *max_kernel_bytes) {
      throw Error(
          fmt::format("the {} kernel {} is too large: it takes {} bytes, which is {} bytes over the "
                      "kernel_bytes limit of {}{}",
                      key_of(risc), kernel->name, kernel->l1_bytes, kernel->l1_bytes - *max_kernel_bytes,
                      *max_kernel_bytes, markers_advice(*kernel, risc)));
    }
    if (!largest || kernel->l1_bytes > program.kernels[index_of(*largest)]->l1_bytes) largest = risc;
    placement.kernels[index_of(risc)] = next;
    next += aligned(kernel->l1_bytes);
  }
  placement.args = next;
  next += (1 + program.args.size()) * sizeof(uint32_t);
  constexpr uint64_t kEnd = OPSTAMP_L1_BASE + OPSTAMP_L1_BYTES;
  if (next > kEnd) {
    const Kernel& kernel = *program.kernels[index_of(*largest)];
    throw Error(fmt::format(
        "the kernels are too large: they take {} bytes, which is {} bytes over the {} that L1 has "
        "free. The largest is the {} kernel {}, at {} bytes{}",
        next - kernels_base(), next - kEnd, kEnd - kernels_base(), key_of(*largest), kernel.name,
        kernel.l1_bytes, markers_advice(kernel, *largest)));
  }
  return placement;
}

}  // namespace opstamp
