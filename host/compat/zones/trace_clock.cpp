#include "host/compat/zones/trace_clock.hpp"

#include "host/compat/ops/op_rows.hpp"
#include "host/query/ops/common_clock.hpp"

namespace opstamp {

TraceClock::TraceClock() { align({}); }

void TraceClock::begin(const RunInfo& run, const SiteTable& /*sites*/) {
  clock_mhz_ = run.chip.clock_mhz;
  sync_points_.clear();
  first_cycles_.clear();
  align({});
}

void TraceClock::markers(const Origin& origin, std::span<const Marker> markers) {
  const auto exact = std::ranges::find(markers, Trust::kExact, &Marker::trust);
  if (exact == markers.end()) return;
  uint64_t& first = first_cycles_.try_emplace(origin.where.device, exact->cycle).first->second;
  first = std::min(first, exact->cycle);
}

void TraceClock::align(std::span<const OpRow> rows) {
  FirstCycles first;
  first.by_device = first_cycles_;
  clock_ = std::make_shared<CommonClock>(Chip{.clock_mhz = clock_mhz_}, sync_points_, first, ops_of(rows));
}

uint64_t TraceClock::ns_at(uint16_t device, uint64_t cycle) const { return clock_->ns_at(device, cycle); }

int64_t TraceClock::cycles_at(uint16_t device, uint64_t cycle) const {
  return clock_->cycles_at(device, cycle);
}

std::optional<uint64_t> TraceClock::ns_at_host(uint64_t host_ns) const { return clock_->ns_at_host(host_ns); }

}  // namespace opstamp
