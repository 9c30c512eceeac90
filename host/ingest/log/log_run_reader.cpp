#include "host/ingest/log/log_run_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace opstamp {
namespace {

Layer layer_of(const LogRow& row) {
  if (row.role == LogRow::Role::kOther) return Layer::kUser;
  return row.role == LogRow::Role::kKernel ? Layer::kKernel : Layer::kFirmware;
}

}  // namespace

void LogRunReader::read(RowRange rows, RiscRun& run, bool is_shared) {
  // The rows are gone through three times, so a short run is read from its file only once.
  constexpr size_t kLoadedRows = 16384;
  if (rows.size() <= kLoadedRows) rows = RowRange(rows.load(buffer_));
  run_ = &run;
  is_shared_ = is_shared;
  has_reported_sharing_ = false;
  zones_.start(store_.start_run(run.origin.where), false);
  check_times(rows);
  rows.each([&](const LogRow& row, uint64_t /*index*/) { add(row); });
  for (const Layer layer : {Layer::kUser, Layer::kFirmware, Layer::kKernel}) {
    for (const OpenRow& zone : zones_.open(layer)) report_open(layer, zone);
    while (!zones_.open(layer).empty()) zones_.cut_off(layer, zones_.latest_cycle());
  }
  store_.add_markers(zones_.rows(), zones_.markers());
  run.kept_markers = zones_.kept_markers();
  run.rows = zones_.finish();
  store_.add_run(run);
}

Interval* LogRunReader::interval_of(Layer layer) {
  if (layer == Layer::kUser) return nullptr;
  return layer == Layer::kKernel ? &run_->kernel : &run_->firmware;
}

// A total has no moment of its own, and firmware may write counters out after its zone.
inline bool LogRunReader::is_exact(const LogRow& row) const {
  if (row.cycle >= first_cycle_ && row.cycle <= last_cycle_) return true;
  const Site& site = store_.profile.sites[row.site];
  if (row.type == MarkerType::kZoneTotal || site.payload == Payload::kCounter) return true;
  return row.cycle >= first_cycle_ && row.type == MarkerType::kData &&
         (site.name.empty() || site.payload == Payload::kNocEvent);
}

void LogRunReader::check_times(const RowRange& rows) {
  // The rows are in time order, so the first is the least.
  bool has_begin = false;
  first_cycle_ = 0;
  last_cycle_ = UINT64_MAX;
  rows.each([&](const LogRow& row, uint64_t /*index*/) {
    if (row.role != LogRow::Role::kFirmware) return;
    if (row.type == MarkerType::kZoneEnd) {
      last_cycle_ = is_shared_ ? row.cycle : std::min(last_cycle_, row.cycle);
    } else if (!std::exchange(has_begin, true)) {
      first_cycle_ = row.cycle;
    }
  });
  if (first_cycle_ > last_cycle_) {
    first_cycle_ = 0;
    last_cycle_ = UINT64_MAX;
  }
  bool is_reported = false;
  rows.each([&](const LogRow& row, uint64_t /*index*/) {
    if (is_exact(row) || std::exchange(is_reported, true)) return;
    report(
        FindingKind::kClockAnomaly, row.site, row.line,
        fmt::format("\"{}\" at cycle {} is outside its own firmware zone; such markers are left out of spans",
                    name_of_site(row.site), row.cycle));
  });
}

void LogRunReader::add(const LogRow& row) {
  const Marker marker{row.cycle, row.value, row.site, row.type,
                      is_exact(row) ? Trust::kExact : Trust::kAnomalous};
  if (row.type == MarkerType::kZoneEnd) return close(row, marker);
  if (row.type != MarkerType::kZoneStart) {
    if (row.type == MarkerType::kZoneTotal) run_->totals.push_back(marker);
    return zones_.point(marker);
  }
  // A stale begin sorts before the zones that are really around it.
  if (marker.trust != Trust::kExact && zones_.depth() == 0)
    return zones_.begin_astray(layer_of(row), marker, row.line);
  if (is_shared_) check_sharing(row);
  zones_.begin(layer_of(row), marker, row.line);
}

void LogRunReader::check_sharing(const LogRow& begin) {
  if (layer_of(begin) != Layer::kUser ||
      !zones_.find_by_name(Layer::kUser, begin.site, store_.profile.sites) ||
      std::exchange(has_reported_sharing_, true))
    return;
  report(
      FindingKind::kSharedTrack, begin.site, begin.line,
      fmt::format("two RISCs with this name are in \"{}\" at once; its count and total are exact, but each "
                  "end may belong to the other's begin",
                  name_of_site(begin.site)));
}

void LogRunReader::close(const LogRow& row, const Marker& marker) {
  const Layer layer = layer_of(row);
  const std::optional<size_t> index = zones_.find_by_name(layer, row.site, store_.profile.sites);
  if (!index) return report_unpaired(row);
  const bool is_stale = zones_.open(layer)[*index].shape.begin_trust != 0;
  while (!is_stale && !is_shared_ && zones_.open(layer).size() > *index + 1) {
    report_open(layer, zones_.open(layer).back());
    zones_.orphan(layer);
  }
  const OpenRow zone = zones_.end(layer, *index, marker);
  if (!zone.is_exact()) return;
  if (zone.site == SiteTable::stall()) run_->stall_cycles += zone.end_cycle - zone.begin_cycle;
  if (Interval* interval = interval_of(layer)) {
    interval->begin_cycle = std::min(interval->begin_cycle.value_or(UINT64_MAX), zone.begin_cycle);
    interval->end_cycle = zone.end_cycle;
  }
}

void LogRunReader::report(FindingKind kind, SiteId site, uint64_t line, std::string_view text) {
  Finding finding = finding_in(kind, run_->origin, fmt::format("{} ({}:{})", text, file_, line));
  if (!name_of_site(site).empty()) finding.zone = name_of_site(site);
  store_.profile.findings.add(std::move(finding));
}

void LogRunReader::report_open(Layer layer, const OpenRow& zone) {
  report(FindingKind::kOpenZone, zone.site, zone.tag,
         fmt::format("the zone \"{}\" began at cycle {} and never ended", name_of_site(zone.site),
                     zone.begin_cycle));
  if (Interval* interval = interval_of(layer); interval != nullptr && zone.shape.begin_trust == 0)
    interval->begin_cycle = zone.begin_cycle;
}

void LogRunReader::report_unpaired(const LogRow& end) {
  const std::span<const OpenRow> open = zones_.open(layer_of(end));
  const std::string inside =
      open.empty() ? "" : fmt::format("; the innermost open zone is \"{}\"", name_of_site(open.back().site));
  report(FindingKind::kUnpairedMarker, end.site, end.line,
         fmt::format("\"{}\" ends at cycle {} without having begun{}", name_of_site(end.site), end.cycle,
                     inside));
  if (Interval* interval = interval_of(layer_of(end)); interval != nullptr && is_exact(end))
    interval->end_cycle = end.cycle;
}

}  // namespace opstamp
