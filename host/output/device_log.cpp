#include "host/output/device_log.hpp"

namespace opstamp {
namespace {

constexpr std::array<std::string_view, 5> kTypeNames{"ZONE_START", "ZONE_END", "ZONE_TOTAL", "TS_DATA",
                                                     "TS_EVENT"};

constexpr std::array<std::string_view, 5> kPhaseNames{"begin", "end", "ZONE_TOTAL", "TS_DATA", "TS_EVENT"};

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

void DeviceLog::begin(const RunInfo& run, const SiteTable& sites) {
  sites_ = &sites;
  const uint32_t cores = run.chip.grid_x * run.chip.grid_y;
  file_.write(fmt::format("ARCH: {}, CHIP_FREQ[MHz]: {}{}\n", csv_text(run.chip.arch), run.chip.clock_mhz,
                          cores == 0 ? "" : fmt::format(", Max Compute Cores: {}", cores)));
  file_.write("PCIe slot, core_x, core_y, RISC processor type, timer_id, time[cycles since reset], ");
  file_.write(columns_ == Columns::kVisualizer
                  ? "stat value, run ID, run host ID, zone name, zone phase, source line, source file\n"
                  : "data, run host ID, trace id, trace id counter, zone name, type, source line, source "
                    "file, meta data\n");
}

const std::string& DeviceLog::cells_of(const Marker& marker) {
  if (index_of(marker.site) >= cells_.size()) cells_.resize(sites_->size());
  const auto type = static_cast<size_t>(marker.type);
  std::string& cells = cells_[index_of(marker.site)][type];
  if (cells.empty()) {
    const Site& site = (*sites_)[marker.site];
    const auto& names = columns_ == Columns::kVisualizer ? kPhaseNames : kTypeNames;
    cells = fmt::format("{},{},{},{}", csv_text(site.name), names.at(type), site.line, csv_text(site.file));
  }
  return cells;
}

void DeviceLog::markers(const Origin& origin, std::span<const Marker> markers) {
  const RiscAddress& where = origin.where;
  const std::string place =
      fmt::format("{},{},{},{},", where.device, where.core.x, where.core.y, name_of(where.risc));
  if (columns_ == Columns::kVisualizer) {
    for (const Marker& marker : markers) {
      file_.print(FMT_COMPILE("{}{},{},{},{},{},{}\n"), place, index_of(marker.site) + 1, marker.cycle,
                  marker.value, origin.serial, value_of(origin.op_id), cells_of(marker));
    }
    return;
  }
  const std::string launch =
      origin.replay == 0 ? fmt::format(",{},,,", value_of(origin.op_id))
                         : fmt::format(",{},{},{},", value_of(origin.op_id), origin.trace_id, origin.replay);
  for (const Marker& marker : markers) {
    file_.print(FMT_COMPILE("{}{},{},{}{}{},"), place, index_of(marker.site) + 1, marker.cycle, marker.value,
                launch, cells_of(marker));
    const bool is_transfer = marker.type == MarkerType::kData && is_transfer_site((*sites_)[marker.site]);
    if (is_transfer || marker.sum.count != 0 || marker.trust != Trust::kExact) {
      file_.write(meta_data(marker, is_transfer));
    }
    file_.write("\n");
  }
}

}  // namespace opstamp
