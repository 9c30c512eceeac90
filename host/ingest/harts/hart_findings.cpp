#include "host/ingest/harts/hart_findings.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"

namespace opstamp {

Finding absent_buffer(uint32_t hart, uint32_t level, FrameSource source) {
  std::string_view cause = "it is damaged or not in the dump";
  if (source == FrameSource::kStream)
    cause = "the stream has nothing of it; each hart must call opstamp_drain()";
  if (source == FrameSource::kLink)
    cause = "the link did not read it; give each hart to opstamp_link_add_hart()";
  return finding_at(FindingKind::kTruncated, track_of_hart(hart, level),
                    fmt::format("hart {} had this buffer, but {}", hart, cause));
}

Finding other_clock(const RiscAddress& where, uint64_t hz, uint32_t first_hart, uint64_t first_hz) {
  return finding_at(
      FindingKind::kClockAnomaly, where,
      fmt::format(
          "hart {} says that the clock runs at {} MHz, and hart {} says {}, which all times in ns go by",
          hart_on(where.core), static_cast<double>(hz) / 1e6, first_hart,
          static_cast<double>(first_hz) / 1e6));
}

Finding stopped_outside_op(const Stop& stop) {
  return finding_at(stop.trap ? FindingKind::kTrap : FindingKind::kHang, stop.where,
                    fmt::format("stopped outside any op, at {}{}", describe_place(stop),
                                stop.trap ? ": " + describe(*stop.trap) : ""));
}

std::string_view advice_on_loss(FrameSource source) {
  if (source == FrameSource::kStream) return "call opstamp_drain() more often, or give the buffer more room";
  if (source == FrameSource::kLink)
    return "set on_full to stall, poll more often, or give the buffer more room";
  return "it keeps the newest, so give it more room";
}

}  // namespace opstamp
