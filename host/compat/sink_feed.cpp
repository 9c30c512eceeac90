#include "host/compat/sink_feed.hpp"

namespace opstamp {
namespace {

// A Zone's depth is 0 for firmware and 1 for a kernel, and from 2 for the rest even where those two are
// missing.
class ZoneDepths {
 public:
  explicit ZoneDepths(const SiteTable& sites) : sites_(sites) {}

  void enter(const ZoneRow& zone) { inner_ += outer_depth_of(zone) ? 0 : 1; }
  uint32_t leave(const ZoneRow& zone) {
    const std::optional<uint32_t> depth = outer_depth_of(zone);
    return depth ? *depth : 2 + --inner_;
  }

 private:
  std::optional<uint32_t> outer_depth_of(const ZoneRow& zone) const {
    const Role role = sites_[zone.site].role;
    if (role == Role::kFirmware || role == Role::kDispatch) return 0;
    return role == Role::kKernel ? std::optional(1) : std::nullopt;
  }

  const SiteTable& sites_;
  uint32_t inner_ = 0;
};

}  // namespace

void feed_run(const RiscRun& run, const SiteTable& sites, ProfileSink& sink) {
  constexpr size_t kSentAtOnce = 4096;
  MarkerCursor cursor(run);
  std::vector<Marker> markers;
  std::vector<Zone> zones;
  // Zones are sent after their markers.
  const auto send = [&](uint64_t until_cycle) {
    for (bool has_more = true; has_more;) {
      markers.clear();
      while (markers.size() < kSentAtOnce && has_more) {
        const bool has_passed =
            cursor.advance(1, [&](const Marker& marker, auto /*step*/) { markers.push_back(marker); });
        has_more = has_passed && (markers.empty() || markers.back().cycle < until_cycle);
      }
      if (!markers.empty()) sink.markers(run.origin, markers);
    }
    if (!zones.empty()) sink.zones(run.origin, zones);
    zones.clear();
  };
  ZoneDepths depths(sites);
  walk_zones(
      run, sites, [&](const ZoneRow& zone) { depths.enter(zone); },
      [&](const ZoneRow& zone) {
        const uint32_t depth = depths.leave(zone);
        if (!zone.is_exact()) return;
        // Zones that end in one cycle are sent together, so that none comes before its end.
        if (zones.size() >= kSentAtOnce && zone.end_cycle > zones.back().end_cycle)
          send(zones.back().end_cycle + 1);
        zones.push_back({zone.site, depth, zone.begin_cycle, zone.end_cycle, zone.stall_cycles,
                         zone.corrected_cycles() ? std::optional(zone.overhead_cycles) : std::nullopt});
      });
  send(UINT64_MAX);
  sink.run_ended(run);
}

}  // namespace opstamp
