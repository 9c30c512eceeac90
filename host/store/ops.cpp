#include "host/store/ops.hpp"

#include <algorithm>
#include <numeric>

namespace opstamp {
namespace {

uint64_t launch_key(uint32_t serial, uint64_t device) { return uint64_t{serial} << 16 | device; }

}  // namespace

std::optional<std::array<double, 4>> OpTensor::shape() const {
  std::array<double, 4> sizes{};
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const std::optional<uint64_t>& size = padded[axis];
    if (!size) return std::nullopt;
    sizes[axis] = static_cast<double>(*size);
  }
  return sizes;
}

size_t Ops::append(OpKind op_kind, std::string_view op_name) {
  kinds_.set(size_, op_kind);
  name.set(size_, op_name);
  return size_++;
}

const OpDescription& Ops::description(size_t row) const {
  static const OpDescription kNone;
  return *described_by[row].value_or(&kNone);
}

void Ops::reorder(std::span<const size_t> sources) {
  const auto each = [&](auto&... columns) { (columns.reorder(sources), ...); };
  each(kinds_, name, findings, op_id, device, cores, lost_markers, replay, described_by, kernel_ns, gap_ns,
       core_max_ns, core_mean_ns, host_ns, listed_start_ns, order, program_hash, markers, serial, trace_id,
       is_cache_hit, host_start_ns, host_end_ns, shared_time, firmware_begin_cycle, firmware_end_cycle,
       kernel_begin_cycle, kernel_end_cycle, mover_begin_cycle, start_spread_cycles, core_min_cycles,
       core_max_cycles, core_mean_cycles, wait_front_cycles, reserve_back_cycles, dispatcher_cycles,
       gap_cycles, mover_gap_cycles, start_ns, start_skew_ns, corrected_cycles, stall_cycles,
       flush_after_cycles, flush_before_cycles, harts, measures, core_min_ns, ideal_ns, available_cores,
       sub_device, is_recording, corrected_error_cycles);
  std::apply(each, risc_kernel_cycles);
}

void Ops::sort_launches() {
  const auto place = [&](size_t row) { return std::pair(order.or_zero(row), device.or_zero(row)); };
  std::vector<size_t> sources(size_);
  std::iota(sources.begin(), sources.end(), 0);
  if (!std::ranges::is_sorted(sources, {}, place)) {
    std::ranges::stable_sort(sources, {}, place);
    reorder(sources);
  }
  by_launch_.clear();
  by_launch_.reserve(size_);
  for (size_t row = 0; row < size_; ++row) {
    if (const std::optional<uint32_t> launch = serial[row])
      by_launch_.emplace_back(launch_key(*launch, device.or_zero(row)), row);
  }
  std::ranges::sort(by_launch_);
}

std::optional<size_t> Ops::find(uint32_t launch_serial, uint16_t on_device) const {
  const uint64_t key = launch_key(launch_serial, on_device);
  const auto found = std::ranges::lower_bound(by_launch_, std::pair(key, size_t{0}));
  return found != by_launch_.end() && found->first == key ? std::optional(found->second) : std::nullopt;
}

}  // namespace opstamp
