#include "host/ingest/pages/plain_pages.hpp"

#include <algorithm>
#include <cstring>

#include "host/ingest/pages/page_parser.hpp"

namespace opstamp {
namespace {

#ifdef __x86_64__
constexpr bool kMayHaveAvx2 = true;
#else
constexpr bool kMayHaveAvx2 = false;
#endif

constexpr uint32_t kMarkerMask = (1 << StretchMarkers::kRowShift) - 1;

// With no more than this for each marker, a stretch's overhead fits in 32 bits.
bool are_small(const MarkerCosts& costs) {
  return std::max({costs.zone_cycles, costs.event_cycles, costs.data_cycles, costs.turn_cycles,
                   costs.empty_zone_cycles}) <= UINT16_MAX;
}

bool may_be_plain(const opstamp_page& header, uint32_t image) {
  return (header.extent & (OPSTAMP_PAGE_FIRST | OPSTAMP_PAGE_LAST | OPSTAMP_PAGE_GAP)) == 0 &&
         header.image == image && header.close_cycle >= header.open_cycle;
}

bool is_next_page(const opstamp_page& header, const opstamp_page& before) {
  return header.sequence == before.sequence + 1 && header.serial == before.serial &&
         header.op_id == before.op_id && header.open_cycle >= before.close_cycle;
}

uint32_t word_in(std::string_view records, size_t index) {
  uint32_t word = 0;
  std::memcpy(&word, records.data() + index * sizeof word, sizeof word);
  return word;
}

// In steps of a fixed length, which the compiler makes into vector code.
bool rise_strictly(StretchMarkers& markers) {
  constexpr uint32_t kStep = 16;
  uint32_t faults = 0;
  uint32_t next = 1;
  const auto fault_at = [&](size_t i) {
    return static_cast<int32_t>(markers.times[i] >> 1) <= static_cast<int32_t>(markers.times[i - 1] >> 1)
               ? 1U
               : 0U;
  };
  for (; next + kStep <= markers.count; next += kStep) {
    for (size_t i = 0; i < kStep; ++i) faults |= fault_at(next + i);
  }
  for (; next < markers.count; ++next) faults |= fault_at(next);
  return faults == 0;
}

// What pair_nearby_avx2() does, but it leaves every marker unpaired.
size_t list_markers(StretchMarkers& markers, const ZoneColumns& zones) {
  uint32_t row = 0;
  for (uint32_t marker = 0; marker < markers.count; ++marker) {
    zones.begin_cycle[row] = markers.base_cycle + (markers.times[marker] >> 1);
    zones.shape[row] = std::bit_cast<ZoneShape>(2 * row - marker);
    markers.unpaired[marker] = row << StretchMarkers::kRowShift | marker;
    row += markers.times[marker] & 1;
  }
  return markers.count;
}

}  // namespace

PlainPages::PlainPages(Slabs& slabs, const MarkerCosts& costs, bool uses_avx2)
    : slabs_(slabs),
      costs_(costs),
      uses_avx2_(uses_avx2 && has_avx2()),
      markers_(std::make_unique<StretchMarkers>()) {}

void PlainPages::pair(const PageBatchView& batch, uint32_t image, const ImageSymbols& symbols,
                      std::vector<PlainStretch>& out) {
  if (!are_small(costs_)) return;
  // A stretch takes two slabs however short it is, so a batch with many gaps is left to the general way.
  const size_t most_stretches = out.size() + 2 + batch.pages.size() / 8;
  for (size_t next = 0; next < batch.pages.size() && out.size() < most_stretches;) {
    PlainStretch stretch{.first_page = next};
    for (; next < batch.pages.size(); ++next) {
      const std::optional<opstamp_page> header = parse_header(batch.pages[next]);
      if (!header || !may_be_plain(*header, image)) break;
      if (!add_page(*header, batch.pages[next], symbols.dense(), stretch)) break;
    }
    if (stretch.pages == 0) {
      ++next;
    } else if (finish(stretch.rows)) {
      out.push_back(std::move(stretch));
    }
  }
}

void PlainPages::turn_page(const opstamp_page& header, PlainStretch& stretch) {
  StretchMarkers& markers = *markers_;
  const uint32_t cycles = header.open_cycle - stretch.last.close_cycle;
  if ((header.extent & OPSTAMP_PAGE_STALLED) != 0) {
    // A stall is paired like any zone, but is all overhead, and costs the zones around it no more than that.
    markers.sites[markers.zones++] = index_of(SiteTable::stall());
    markers.others[markers.count] = markers.other_cycles;
    markers.times[markers.count++] = (stretch.last.close_cycle - markers.base_cycle) << 1 | 1;
    markers.others[markers.count] = markers.other_cycles + cycles - costs_.empty_zone_cycles;
    markers.times[markers.count++] = (header.open_cycle - markers.base_cycle) << 1;
    markers.other_cycles -= costs_.zone_cycles;
    stretch.rows.stall_cycles += cycles;
  }
  markers.other_cycles += cycles + costs_.turn_cycles;
}

// Returns false, having added nothing, if the page is not plain or cannot join this stretch.
bool PlainPages::add_page(const opstamp_page& header, std::string_view page, std::span<const uint32_t> sites,
                          PlainStretch& stretch) {
  StretchMarkers& markers = *markers_;
  PairedRows& rows = stretch.rows;
  if (stretch.pages == 0) {
    markers.base_cycle = header.open_cycle;
    markers.count = markers.zones = markers.other_cycles = 0;
    starts_.clear();
  } else if (!is_next_page(header, stretch.last)) {
    return false;
  }
  if (header.close_cycle - markers.base_cycle > OPSTAMP_CLOCK_MASK) return false;
  const auto progress = [&] {
    return std::tie(markers.count, markers.zones, markers.other_cycles, rows.point_rows, rows.stall_cycles);
  };
  const std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, uint64_t> before = progress();
  if (stretch.pages > 0) turn_page(header, stretch);
  const PageStart start{header.sequence, markers.count, markers.zones, rows.point_rows};
  const std::string_view records = page.substr(sizeof header);
  latest_ = header.open_cycle - markers.base_cycle;
  bool is_read = false;
  if constexpr (kMayHaveAvx2) is_read = uses_avx2_ && read_zones_avx2(records, sites, markers);
  if (is_read && markers.count > start.markers) {
    is_read = markers.times[start.markers] >> 1 > latest_;
    latest_ = markers.times[markers.count - 1] >> 1;
  } else if (!is_read) {
    is_read = read_records(records, sites, rows);
  }
  if (!is_read || latest_ > header.close_cycle - markers.base_cycle ||
      markers.zones > StretchMarkers::kMaxZones || markers.count > StretchMarkers::kMaxMarkers) {
    progress() = before;
    return false;
  }
  starts_.push_back(start);
  stretch.last = header;
  stretch.record_bytes += records.size();
  ++stretch.pages;
  return true;
}

bool PlainPages::read_records(std::string_view records, std::span<const uint32_t> sites, PairedRows& rows) {
  StretchMarkers& markers = *markers_;
  const auto base = static_cast<uint32_t>(markers.base_cycle);
  const size_t words = records.size() / sizeof(uint32_t);
  for (size_t index = 0, length = 0; index < words; index += length) {
    const uint32_t first = word_in(records, index);
    const uint32_t kind = first & OPSTAMP_KIND_MASK;
    length = opstamp_record_words(first);
    if (kind == OPSTAMP_KIND_CONTROL || length > words - index) return false;
    const uint32_t time = length == 1 ? (first - 2 * base) >> 1 : word_in(records, index + 1) - base;
    const uint32_t site = length == 1 ? 0 : sites[std::min<size_t>(first >> 3, sites.size() - 1)];
    if (time <= std::exchange(latest_, time) || site == ImageSymbols::kNoSite) return false;
    if (length == 1 || kind == OPSTAMP_KIND_BEGIN) {
      markers.others[markers.count] = markers.other_cycles;
      markers.times[markers.count++] = time << 1 | (first & 1);
      markers.sites[markers.zones] = site;
      markers.zones += first & 1;
      continue;
    }
    if (rows.point_rows == kSlabRows<PointColumns>) return false;
    if (!rows.points) rows.points = slabs_.fresh();
    const bool is_data = kind == OPSTAMP_KIND_DATA;
    const PointColumns points = columns_in<PointColumns>(rows.points);
    const uint32_t row = rows.point_rows++;
    points.cycle[row] = markers.base_cycle + time;
    points.value[row] =
        is_data ? uint64_t{word_in(records, index + 3)} << 32 | word_in(records, index + 2) : 0;
    points.zones_before[row] = markers.zones;
    points.site[row] = SiteId{site};
    points.shape[row] = {.depth = 2 * markers.zones - markers.count,
                         .type = static_cast<uint32_t>(is_data ? MarkerType::kData : MarkerType::kEvent)};
    markers.other_cycles += is_data ? costs_.data_cycles : costs_.event_cycles;
  }
  return true;
}

bool PlainPages::finish(PairedRows& rows) {
  StretchMarkers& markers = *markers_;
  if (!rise_strictly(markers)) return false;
  rows.zones = slabs_.fresh();
  rows.zone_rows = markers.zones;
  rows.markers = markers.count + rows.point_rows;
  rows.latest_cycle = markers.count == 0 ? 0 : markers.base_cycle + (markers.times[markers.count - 1] >> 1);
  rows.overhead_cycles = markers.other_cycles + (markers.count - markers.zones) * costs_.zone_cycles;
  const ZoneColumns zones = columns_in<ZoneColumns>(rows.zones);
  std::memcpy(zones.site, markers.sites.data(), markers.zones * sizeof(SiteId));
  std::optional<size_t> unpaired;
  if constexpr (kMayHaveAvx2) {
    if (uses_avx2_) unpaired = pair_nearby_avx2(markers, costs_, zones);
  }
  pair_rest(unpaired ? *unpaired : list_markers(markers, zones), rows);
  return true;
}

// Whether a marker is a begin or an end cannot be predicted, so the loop does not branch on it. A begin also
// "ends" the zone around it, whose row its true end then writes again.
void PlainPages::pair_rest(size_t count, PairedRows& rows) {
  StretchMarkers& markers = *markers_;
  const ZoneColumns zones = columns_in<ZoneColumns>(rows.zones);
  const MarkerCosts costs = costs_;
  const auto overhead_at = [&](uint32_t entry) -> uint32_t {
    const uint32_t marker = entry & kMarkerMask;
    return markers.others[marker] + (marker - (entry >> StretchMarkers::kRowShift)) * costs.zone_cycles;
  };
  uint32_t* const bottom = markers.stack.data();
  uint32_t* top = bottom;
  *bottom = markers.zones << StretchMarkers::kRowShift;  // a row past the last, which is never read
  for (const uint32_t entry : std::span(markers.unpaired).first(count)) {
    const uint32_t marker = entry & kMarkerMask;
    const uint32_t time = markers.times[marker];
    const uint32_t begin = *top & kMarkerMask;
    const uint32_t row = *top >> StretchMarkers::kRowShift;
    zones.cycles[row] = (time - markers.times[begin] + 1) >> 1;
    zones.overhead_cycles[row] = markers.others[marker] - markers.others[begin] +
                                 ((marker - begin) >> 1) * costs.zone_cycles + costs.empty_zone_cycles;
    top[1] = entry;
    if (((top - bottom) | (time & 1)) == 0) [[unlikely]] {
      rows.outer_ends.push_back({markers.base_cycle + (time >> 1), overhead_at(entry)});
      continue;
    }
    top += static_cast<ptrdiff_t>(2 * (time & 1)) - 1;
  }
  for (const uint32_t entry : std::span(bottom + 1, top + 1)) {
    const uint32_t row = entry >> StretchMarkers::kRowShift;
    rows.left_open.push_back({row, overhead_at(entry), position_of(entry & kMarkerMask, row, rows)});
  }
}

uint64_t PlainPages::position_of(uint32_t marker, uint32_t row, const PairedRows& rows) const {
  const auto next_page = std::ranges::upper_bound(starts_, row, {}, &PageStart::zones);
  const PageStart& page = *std::prev(next_page);
  // A begin has one word more than an end.
  size_t word = sizeof(opstamp_page) / sizeof(uint32_t) + (marker - page.markers) + (row - page.zones);
  for (uint32_t point = page.points; point < rows.point_rows; ++point) {
    const PointColumns points = columns_in<PointColumns>(rows.points);
    if (points.zones_before[point] > row) break;
    const bool is_data = points.shape[point].type == static_cast<uint32_t>(MarkerType::kData);
    word += opstamp_record_words(is_data ? OPSTAMP_KIND_DATA : OPSTAMP_KIND_EVENT);
  }
  return begin_position(page.sequence, word);
}

}  // namespace opstamp
