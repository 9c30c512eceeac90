#include "host/render/csv/log_writer.hpp"

#include <cstring>
#include <utility>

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

bool is_transfer_site(const Site& site) {
  return site.name.starts_with("DMA-") && site.file.ends_with("opstamp/dma.hpp");
}

// Unquoted JSON with `;` for `,`, as tt-metal writes it.
std::string meta_data(const Marker& marker, bool is_transfer) {
  std::string members;
  if (is_transfer) {
    const CoreCoord peer = core_of(marker.value >> 32);
    members = is_dram(peer) ? fmt::format(R"("dram_bank":{})", peer.y)
                            : fmt::format(R"("peer_x":{};"peer_y":{})", peer.x, peer.y);
    members += fmt::format(R"(;"num_bytes":{})", static_cast<uint32_t>(marker.value));
  }
  if (marker.sum.count != 0) {
    members = fmt::format(R"("count":{};"min":{};"max":{})", marker.sum.count, marker.sum.min_cycles,
                          marker.sum.max_cycles);
  }
  if (marker.trust != Trust::kExact) {
    members += fmt::format(R"({}"finding":"{}")", members.empty() ? "" : ";",
                           marker.trust == Trust::kAmbiguous ? "ambiguous_time" : "clock_anomaly");
  }
  return "{" + members + "}";
}

}  // namespace

void LogWriter::write_header(const Chip& chip, const SiteTable& sites) {
  sites_ = &sites;
  const uint32_t cores = chip.grid_x * chip.grid_y;
  file_.write(fmt::format("ARCH: {}, CHIP_FREQ[MHz]: {}{}\n", csv_text(chip.arch), mhz_text(chip),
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
      Padded(fmt::format("{},", index_of(marker.site) + 1)),
      Padded(fmt::format("{},{},{},{}{}\n", csv_text(site.name),
                         (is_newest ? kTypeNames : kPhaseNames).at(type), site.line, csv_text(site.file),
                         is_newest ? "," : "")),
      marker.type == MarkerType::kData && is_transfer_site(site)};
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
  const uint32_t id = value_of(origin.op_id);
  place_ = Padded(fmt::format(FMT_COMPILE("{},{},{},{},"), where.device, where.core.x, where.core.y,
                              name_of(where.risc)));
  launch_ = Padded(layout_ == LogLayout::kVisualizer ? fmt::format(FMT_COMPILE(",{},{},"), origin.serial, id)
                   : origin.replay == 0
                       ? fmt::format(FMT_COMPILE(",{},,,"), id)
                       : fmt::format(FMT_COMPILE(",{},{},{},"), id, origin.trace_id, origin.replay));
}

inline void LogWriter::write_row(const Marker& marker) {
  const SiteCells& cells = cells_of(marker);
  char* out = file_.room_for(kMostOtherBytes + cells.names.size);
  out = put_cycle(cells.timer.copy_to(place_.copy_to(out)), marker.cycle);
  *out++ = ',';
  *out = '0';
  out = marker.value == 0 ? out + 1 : fmt::format_to(out, FMT_COMPILE("{}"), marker.value);
  out = cells.names.copy_to(launch_.copy_to(out));
  const bool has_meta_data = (cells.is_transfer || marker.sum.count != 0 || marker.trust != Trust::kExact) &&
                             layout_ == LogLayout::kNewest;
  file_.keep(has_meta_data ? out - 1 : out);
  if (has_meta_data) file_.write(meta_data(marker, cells.is_transfer) + '\n');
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
  log.write_header(store.profile.run.chip, store.profile.sites);
  log.write_runs(store.runs());
  log.commit();
}

}  // namespace opstamp
