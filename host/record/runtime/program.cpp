#include "host/record/runtime/program.hpp"

#include <fmt/format.h>
#include <opstamp/unit_format.h>

#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/record/runtime/resources.hpp"

namespace opstamp {
namespace {

static_assert((OPSTAMP_GAP_AREA_BYTES + L1Layout::kGuardBytes) % kCacheLineBytes == 0);

std::string markers_advice(const Kernel& kernel, Risc risc) {
  if (kernel.sites.empty()) return "";
  return fmt::format("; it has {}, which leaving \"{}\" out of the step's profile list compiles out",
                     counted(kernel.sites.size(), "marker site"), key_of(risc));
}

}  // namespace

L1Layout::L1Layout(const ProfilerOptions& options)
    : buffer_bytes_(options.buffer_bytes),
      stamp_(options.stamp),
      extra_bytes_(stamp_ == Stamp::kUnit
                       ? in_cache_lines(sizeof(opstamp_unit_table) + kGuardBytes) - kGuardBytes
                       : OPSTAMP_GAP_AREA_BYTES) {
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
  Placement placement{.circular_buffers = programs_base()};
  const uint64_t buffer_bytes = circular_buffer_bytes(program);
  uint64_t next = programs_base() + buffer_bytes;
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
    next += in_cache_lines(kernel->l1_bytes);
  }
  placement.resources = next;
  const uint64_t kernel_bytes = next - programs_base() - buffer_bytes;
  next += resource_bytes(program);
  if (next <= program.l1_limit) return placement;
  std::string text = fmt::format(
      "{} is too large for L1: it takes {} bytes, which is {} bytes over the {} that are free. Its "
      "kernels take {}, its circular buffers {}, and its arguments and page tables {}; tensors hold {}",
      program.name, next - programs_base(), next - program.l1_limit, program.l1_limit - programs_base(),
      kernel_bytes, buffer_bytes, resource_bytes(program), kL1End - program.l1_limit);
  if (largest) {
    const Kernel& kernel = *program.kernels[index_of(*largest)];
    text += fmt::format(". The largest is the {} kernel {}, at {} bytes{}", key_of(*largest), kernel.name,
                        kernel.l1_bytes, markers_advice(kernel, *largest));
  }
  throw Error(text);
}

void check_in_grid(CoreCoord core, const Chip& chip) {
  if (core.x < chip.grid_x && core.y < chip.grid_y) return;
  throw Error(
      fmt::format("core ({},{}) is outside the {}x{} grid", core.x, core.y, chip.grid_x, chip.grid_y));
}

}  // namespace opstamp
