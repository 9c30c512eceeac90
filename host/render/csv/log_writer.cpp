#include "host/render/csv/log_writer.hpp"

#include <fmt/format.h>

#include <cstring>
#include <utility>

#include "host/base/track_names.hpp"
#include "host/store/point_fields.hpp"

namespace opstamp {
namespace {

constexpr std::array<std::string_view, 5> kTypeNames{"ZONE_START", "ZONE_END", "ZONE_TOTAL", "TS_DATA",
                                                     "TS_EVENT"};

constexpr std::array<std::string_view, 5> kPhaseNames{"begin", "end", "ZONE_TOTAL", "TS_DATA", "TS_EVENT"};

constexpr size_t kCopyBytes = 32;
constexpr size_t kMostOtherBytes = 192;  // of a row but for its names, with what a copy may spill

constexpr auto kFourDigits = [] {
  std::array<uint32_t, 10000> digits{};
  for (uint32_t n = 0; n < digits.size(); ++n)
    digits[n] = 0x30303030 | n / 1000 | n / 100 % 10 << 8 | n / 10 % 10 << 16 | n % 10 << 24;
  return digits;
}();

// Unquoted JSON with `;` for `,`, as tt-metal writes it.
std::string meta_data(const Marker& marker, const Site& site, const Origin& origin) {
  std::vector<std::string> members;
  if (marker.type == MarkerType::kData && site.payload == Payload::kCounter) {
    const CounterReading reading = CounterReading::unpack(marker.value);
    members = {fmt::format(R"("counter type":"{}";"ref cnt":{};"value":{})", site.name,
                           reading.reference_cycles, reading.value)};
  } else if (marker.type == MarkerType::kData) {
    if (site.payload == Payload::kNocEvent) members = {fmt::format(R"("type":"{}")", site.name)};
    for (const PointField& field : fields_of(site, marker.value))
      members.push_back(fmt::format(R"("{}":{})", field.name, field.value));
  }
  if (marker.sum.count != 0) {
    members.push_back(fmt::format(R"("count":{};"min":{};"max":{})", marker.sum.count, marker.sum.min_cycles,
                                  marker.sum.max_cycles));
  }
  if (marker.trust != Trust::kExact) {
    members.push_back(fmt::format(R"("finding":"{}")",
                                  marker.trust == Trust::kAmbiguous ? "ambiguous_time" : "clock_anomaly"));
  }
  if (origin.where.core == kDispatchCore)
    members.push_back(fmt::format(R"("op_id":{})", value_of(origin.op_id)));
  return fmt::format("{{{}}}", fmt::join(members, ";"));
}

size_t timer_of(SiteId id, const Site& site) {
  if (site.payload != Payload::kNumber) return site.payload == Payload::kCounter ? kCounterTimer : kNocTimer;
  return index_of(id) + 1;
}

}  // namespace

void LogWriter::write_header(const RunInfo& run, const SiteTable& sites) {
  const Chip& chip = run.chip;
  run_ = run;
  sites_ = &sites;
  const uint32_t cores = chip.grid_x * chip.grid_y;
  file_.write(fmt::format("ARCH: {}, CHIP_FREQ[MHz]: {}{}\n", csv_text(chip.arch),
                          chip.has_clock ? mhz_text(chip) : "0",
                          cores == 0 ? "" : fmt::format(", Max Compute Cores: {}", cores)));
  file_.write("PCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since reset], ");
  file_.write(layout_ == LogLayout::kVisualizer
                  ? "stat value, run ID, run host ID, zone name, zone phase, source line, source file\n"
                  : "data, run host ID, trace id, trace id counter, zone name, type, source line, source "
                    "file, meta data\n");
}

LogWriter::Padded::Padded(std::string text) : bytes(std::move(text)), size(bytes.size()) {
  bytes.append(kCopyBytes, '\0');
}

inline char* LogWriter::Padded::copy_to(char* out) const {
  const char* from = bytes.data();
  const size_t count = size;
  size_t done = 0;
  do {
    std::memcpy(out + done, from + done, kCopyBytes);
  } while ((done += kCopyBytes) < count);
  return out + count;
}

void LogWriter::make_cells(const Marker& marker) {
  cells_.resize(sites_->size());
  const Site& site = (*sites_)[marker.site];
  const auto type = static_cast<size_t>(marker.type);
  const bool is_newest = layout_ == LogLayout::kNewest;
  cells_[index_of(marker.site)][type] = {
      Padded(fmt::format("{},", timer_of(marker.site, site))),
      // tt-metal's tools know a counter or a NoC event by its timer, and expect it to have no name.
      Padded(fmt::format("{},{},{},{}{}\n",
                         is_newest && site.payload != Payload::kNumber ? "" : csv_text(site.name),
                         (is_newest ? kTypeNames : kPhaseNames).at(type), site.line, csv_text(site.file),
                         is_newest ? "," : "")),
      marker.type == MarkerType::kData && (is_transfer(site) || site.payload == Payload::kCounter)};
}

inline const LogWriter::SiteCells& LogWriter::cells_of(const Marker& marker) {
  const size_t site = index_of(marker.site);
  const auto type = static_cast<size_t>(marker.type);
  if (site >= cells_.size() || cells_[site][type].names.size == 0) make_cells(marker);
  return cells_[site][type];
}

// Successive times share all but their last digits.
inline char* LogWriter::put_cycle(char* out, uint64_t cycle) {
  const uint64_t leading = cycle / kFourDigits.size();
  if (leading == 0) return fmt::format_to(out, FMT_COMPILE("{}"), cycle);
  if (std::exchange(leading_, leading) != leading) leading_digits_ = Padded(std::to_string(leading));
  out = leading_digits_.copy_to(out);
  std::memcpy(out, &kFourDigits[cycle % kFourDigits.size()], 4);
  return out + 4;
}

void LogWriter::set_origin(const Origin& origin) {
  const auto tied = [](const Origin& of) {
    return std::tie(of.where, of.op_id, of.serial, of.trace_id, of.replay);
  };
  if (tied(origin) == tied(origin_) && place_.size != 0) return;
  origin_ = origin;
  const RiscAddress& where = origin.where;
  // tt-metal's script waits for a firmware zone on each core that has an op's id, and the dispatcher has
  // none.
  has_id_in_meta_data_ = where.core == kDispatchCore && layout_ == LogLayout::kNewest;
  const uint32_t id = has_id_in_meta_data_ ? 0 : value_of(origin.op_id);
  place_ = Padded(fmt::format(FMT_COMPILE("{},{},{},{},"), where.device, where.core.x, where.core.y,
                              name_of(where.risc, run_)));
  launch_ = Padded(layout_ == LogLayout::kVisualizer ? fmt::format(FMT_COMPILE(",{},{},"), origin.serial, id)
                   : origin.replay == 0
                       ? fmt::format(FMT_COMPILE(",{},,,"), id)
                       : fmt::format(FMT_COMPILE(",{},{},{},"), id, origin.trace_id, origin.replay));
}

inline void LogWriter::write_row(const Marker& marker) {
  const SiteCells& cells = cells_of(marker);
  char* out = file_.room_for(kMostOtherBytes + place_.size + cells.names.size);
  out = put_cycle(cells.timer.copy_to(place_.copy_to(out)), marker.cycle);
  *out++ = ',';
  *out = '0';
  out = marker.value == 0 ? out + 1 : fmt::format_to(out, FMT_COMPILE("{}"), marker.value);
  out = cells.names.copy_to(launch_.copy_to(out));
  const bool has_meta_data =
      (cells.has_fields || has_id_in_meta_data_ || marker.sum.count != 0 || marker.trust != Trust::kExact) &&
      layout_ == LogLayout::kNewest;
  file_.keep(has_meta_data ? out - 1 : out);
  if (has_meta_data) file_.write(meta_data(marker, (*sites_)[marker.site], origin_) + '\n');
}

void LogWriter::write_markers(const Origin& origin, std::span<const Marker> markers) {
  set_origin(origin);
  for (const Marker& marker : markers) write_row(marker);
}

void LogWriter::write_runs(const Runs& runs) {
  const auto pass = [this](const RiscRun& run, MarkerCursor& cursor, uint64_t count) {
    set_origin(run.origin);
    cursor.advance(count, [this](const Marker& marker, MarkerCursor::Step /*step*/) { write_row(marker); });
  };
  runs.replay(pass, [](const RiscRun& /*run*/) {});
}

void write_device_log(const std::filesystem::path& path, const Store& store, LogLayout layout) {
  LogWriter log(path, layout);
  log.write_header(store.profile.run, store.profile.sites);
  log.write_runs(store.runs());
  log.commit();
}

}  // namespace opstamp
