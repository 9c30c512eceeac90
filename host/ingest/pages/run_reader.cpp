#include "host/ingest/pages/run_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"

namespace opstamp {
namespace {

// The tags of zones whose begins were not seen: the overflow policy dropped them, or damage took them.
constexpr uint64_t kDroppedBegin = UINT64_MAX;
constexpr uint64_t kDamagedBegin = UINT64_MAX - 1;

std::vector<Marker> last_markers_of(const RiscRun& run) {
  constexpr size_t kLastMarkers = 4;
  std::vector<Marker> last;
  MarkerCursor(run).advance(UINT64_MAX, [&](const Marker& marker, MarkerCursor::Step /*step*/) {
    if (last.size() == kLastMarkers) last.erase(last.begin());
    last.push_back(marker);
  });
  return last;
}

}  // namespace

RunReader::RunReader(const PageContext& context, const Origin& origin)
    : context_(context), run_{.origin = origin} {
  zones_.start(context.store.start_run(origin.where),
               !context.is_from_dump() || context.store.profile.run.has_listed_pages);
}

void RunReader::begin_outer(Layer layer, SiteId site, uint64_t cycle) {
  zones_.begin(layer, {.cycle = cycle, .site = site, .type = MarkerType::kZoneStart});
}

// On a page, an end has no site.
OpenRow RunReader::end_innermost(Layer layer, Marker marker, uint64_t own_cycles) {
  marker.site = zones_.open(layer).back().site;
  return zones_.end(layer, zones_.open(layer).size() - 1, marker, own_cycles);
}

void RunReader::begin_firmware(uint64_t cycle) {
  if (is_interrupt(origin().where.risc)) return;
  run_.firmware.begin_cycle = cycle;
  begin_outer(Layer::kFirmware, SiteTable::firmware(origin().where), cycle);
}

void RunReader::end_firmware(uint64_t cycle) {
  run_.firmware.end_cycle = cycle;
  if (kernel_zone_) run_.kernel_overhead_cycles = std::exchange(kernel_zone_, std::nullopt)->overhead();
  if (!zones_.open(Layer::kFirmware).empty()) end_innermost(Layer::kFirmware, {.cycle = cycle}, 0);
}

void RunReader::begin_kernel(uint64_t cycle) {
  if (run_.kernel.begin_cycle) return report(FindingKind::kUnpairedMarker, "the kernel zone begins twice");
  run_.kernel.begin_cycle = cycle;
  begin_outer(Layer::kKernel, SiteTable::kernel(origin().where.risc), cycle);
}

void RunReader::end_kernel(uint64_t cycle) {
  for (const OpenRow& zone : open_zones()) report_open(zone, std::nullopt);
  while (!open_zones().empty()) zones_.cut_off(Layer::kUser, cycle);
  if (!run_.kernel.end_cycle) run_.kernel.end_cycle = cycle;
  if (!zones_.open(Layer::kKernel).empty()) {
    const OpenRow zone =
        end_innermost(Layer::kKernel, {.cycle = cycle}, context_.costs().empty_kernel_cycles);
    if (zone.is_exact()) kernel_zone_ = zone;
  } else if (!run_.is_damaged) {
    report(FindingKind::kUnpairedMarker, "the kernel zone ends without having begun");
  }
}

void RunReader::set_kernel_overhead(std::optional<uint64_t> cycles) {
  if (!kernel_zone_ || !kernel_zone_->overhead()) return;
  kernel_zone_->overhead_cycles = cycles.value_or(0);
  kernel_zone_->shape.has_no_overhead = cycles ? 0 : 1;
  zones_.fill(*kernel_zone_);
}

void RunReader::make_room() {
  if (open_zones().size() < kMaxDepth) return;
  report(FindingKind::kCorruptData,
         fmt::format("zones nest deeper than the limit of {}; those open here were skipped", kMaxDepth));
  forget_open_zones();
}

void RunReader::begin(const Marker& marker, uint64_t position) {
  make_room();
  zones_.begin(Layer::kUser, marker, position);
}

bool RunReader::end(Marker marker, bool is_counted) {
  if (open_zones().empty()) {
    if (depth_is_known_) {
      report(FindingKind::kUnpairedMarker,
             fmt::format("a zone ends at cycle {} with none open", marker.cycle));
    }
    return false;
  }
  const OpenRow zone = end_innermost(Layer::kUser, marker, context_.costs().empty_zone_cycles);
  if (zone.tag == kDroppedBegin && !is_counted) ++run_.lost_markers;
  count_zone(zone);
  return zone.has_begin();
}

void RunReader::end_at(uint64_t position, Marker marker) {
  const std::span<const OpenRow> zones = open_zones();
  const auto zone = std::ranges::find(zones.rbegin(), zones.rend(), position, &OpenRow::tag);
  if (zone == zones.rend()) return;
  marker.site = zone->site;
  count_zone(zones_.end(Layer::kUser, zones.rend() - zone - 1, marker, context_.costs().empty_zone_cycles));
}

void RunReader::count_zone(const OpenRow& zone) {
  zones_.add_overhead(context_.costs().zone_cycles);
  if (context_.on_zone != nullptr && zone.place && zone.is_exact())
    (*context_.on_zone)(zone.site, zone.end_cycle - zone.begin_cycle);
}

TrackNow RunReader::now() const {
  TrackNow now{origin().where, origin().op_id, origin().serial};
  for (const OpenRow& zone : open_zones()) {
    if (zone.has_begin()) now.zones.push_back(zone.site);
  }
  return now;
}

void RunReader::abandon(uint64_t cycle) {
  if (!open_zones().empty()) zones_.cut_off(Layer::kUser, cycle);
}

void RunReader::note_damage() {
  run_.is_damaged = true;
  lose(0);
}

void RunReader::point(Marker marker) {
  const MarkerCosts& costs = context_.costs();
  if (marker.type != MarkerType::kZoneTotal) {
    zones_.point(marker);
    return zones_.add_overhead(marker.type == MarkerType::kData ? costs.data_cycles : costs.event_cycles);
  }
  const uint64_t cost = uint64_t{marker.sum.count} * costs.sum_cycles;
  zones_.add_overhead(cost);
  if (kernel_zone_) set_kernel_overhead(kernel_zone_->overhead_cycles + cost);
  // A pass is timed with 32 bits, so it can have wrapped only if the total leaves a whole wrap of the
  // kernel's time unaccounted for.
  const uint64_t kernel_cycles = kernel_zone_ ? kernel_zone_->end_cycle - kernel_zone_->begin_cycle : 0;
  if (kernel_cycles - std::min(kernel_cycles, marker.value) > UINT32_MAX) {
    marker.trust = Trust::kAmbiguous;
    report(FindingKind::kAmbiguousTime,
           fmt::format(
               "the kernel ran so long that a pass through the sum zone \"{}\" may have wrapped its 32 bits",
               context_.sites[marker.site].name));
  }
  zones_.point(marker);
  run_.totals.push_back(marker);
}

void RunReader::turn_page(uint64_t close_cycle, uint64_t open_cycle, bool stalled) {
  const uint64_t cycles = open_cycle - std::min(open_cycle, close_cycle);
  if (stalled) {
    begin_outer(Layer::kUser, SiteTable::stall(), close_cycle);
    end_innermost(Layer::kUser, {.cycle = open_cycle}, cycles);
    run_.stall_cycles += cycles;
  }
  zones_.add_overhead(cycles + context_.costs().turn_cycles);
}

bool RunReader::add(PairedRows& rows) {
  if (open_zones().size() + rows.zone_rows > kMaxDepth) return false;
  if (!zones_.append(rows, context_.costs().empty_zone_cycles)) return false;
  run_.stall_cycles += rows.stall_cycles;
  return true;
}

void RunReader::lose(uint64_t markers) {
  run_.lost_markers += markers;
  zones_.note_loss();
  set_kernel_overhead(std::nullopt);
}

void RunReader::begin_lost() {
  make_room();
  zones_.begin_unseen(kDroppedBegin);
}

void RunReader::end_lost() {
  if (open_zones().empty()) {
    end({}, true);
    return;
  }
  if (open_zones().back().has_begin()) ++run_.lost_markers;
  zones_.orphan(Layer::kUser);
}

void RunReader::forget_open_zones() {
  resume(0, {});
  depth_is_known_ = false;
}

void RunReader::resume(uint32_t depth, std::span<const uint64_t> positions) {
  note_damage();
  size_t same = 0;
  while (same < std::min({open_zones().size(), positions.size(), size_t{depth}}) &&
         open_zones()[same].tag == positions[same]) {
    ++same;
  }
  while (open_zones().size() > same) zones_.orphan(Layer::kUser);
  while (open_zones().size() < std::min<size_t>(depth, kMaxDepth)) zones_.begin_unseen(kDamagedBegin);
}

void RunReader::report(FindingKind kind, std::string_view text) {
  const uint32_t bit = 1U << static_cast<unsigned>(kind);
  if ((reported_kinds_ & bit) == 0) context_.findings.add(finding_in(kind, origin(), text));
  reported_kinds_ |= bit;
}

void RunReader::report_open(const OpenRow& zone, std::optional<uint64_t> halt_cycle) {
  if (!zone.has_begin()) {
    if (halt_cycle) run_.open_zones.emplace_back();
    return;
  }
  Site site = context_.sites[zone.site];
  site.name = name_of(site, context_.store.profile.run);
  const std::string place = site.line == 0 ? "" : fmt::format(" ({}:{})", site.file, site.line);
  const uint64_t begin = zone.begin_cycle;
  // A task that blocks inside a zone is usual under an RTOS, unless it has an op of its own to finish.
  const bool is_waiting = halt_cycle && is_task(origin().where.risc) && !run_.firmware.begin_cycle;
  Finding open = finding_in(
      is_waiting ? FindingKind::kWaitingTask : FindingKind::kOpenZone, origin(),
      halt_cycle
          ? fmt::format("the zone \"{}\"{} had been open for {} when the run stopped", site.name, place,
                        counted(*halt_cycle - std::min(*halt_cycle, begin), "cycle"))
          : fmt::format("the zone \"{}\"{} began at cycle {} and never ended", site.name, place, begin));
  open.zone = site.name;
  context_.findings.add(std::move(open));
  if (halt_cycle) run_.open_zones.push_back({zone.site, begin});
}

void RunReader::flush() {
  context_.store.add_markers(zones_.rows(), zones_.markers() - flushed_markers_);
  flushed_markers_ = zones_.markers();
}

RiscRun RunReader::finish(std::optional<uint64_t> halt_cycle) {
  // Without a halt or an end, the rest of the run is in a part of the capture that is gone.
  if (!halt_cycle && !run_.firmware.end_cycle) run_.is_damaged = true;
  set_kernel_overhead(std::nullopt);
  const bool are_orphans = run_.is_damaged && !halt_cycle;
  const uint64_t last_cycle = std::max(zones_.latest_cycle(), halt_cycle.value_or(0));
  for (const Layer layer : {Layer::kFirmware, Layer::kKernel, Layer::kUser}) {
    for (const OpenRow& zone : are_orphans ? std::span<const OpenRow>() : zones_.open(layer))
      report_open(zone, halt_cycle);
  }
  for (const Layer layer : {Layer::kUser, Layer::kKernel, Layer::kFirmware}) {
    while (!zones_.open(layer).empty())
      are_orphans ? zones_.orphan(layer) : zones_.cut_off(layer, last_cycle);
  }
  flush();
  run_.halt_cycle = halt_cycle;
  run_.kept_markers = zones_.kept_markers();
  run_.rows = zones_.finish();
  if (halt_cycle) run_.last_markers = last_markers_of(run_);
  return std::move(run_);
}

}  // namespace opstamp
