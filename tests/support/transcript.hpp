// All that reading a capture gives, as text, to compare the quick ways through pages with the general one.
#pragma once

#include <fmt/core.h>

#include "host/ingest/pages/capture_reader.hpp"

namespace opstamp::test {

class DecodeTranscript {
 public:
  // Throws Error if nothing can be read.
  static std::string of(std::string_view capture, const CaptureOptions& options) {
    Store store({.keeps_runs = true});
    CaptureReader reader(source_of(capture), "capture");
    read_capture(reader, "capture", store, options);
    std::string text;
    const auto add_marker = [&](const Marker& marker, MarkerCursor::Step step) {
      text += fmt::format("{} {} {} {} {} {} {}\n", marker.cycle, marker.value, index_of(marker.site),
                          static_cast<int>(marker.type), static_cast<int>(marker.trust), marker.sum.count,
                          step.depth);
    };
    const auto add_zone = [&](const ZoneRow& zone) {
      text += fmt::format("{} {} {} {} {} {}\n", index_of(zone.site), zone.depth, zone.begin_cycle,
                          zone.end_cycle, zone.stall_cycles,
                          zone.corrected_cycles() ? zone.overhead_cycles : UINT64_MAX);
    };
    store.runs().replay(
        [&](const RiscRun&, MarkerCursor& cursor, uint64_t count) { cursor.advance(count, add_marker); },
        [&](const RiscRun& run) {
          walk_zones(
              run, store.profile.sites, [](const ZoneRow&) {}, add_zone);
          text += fmt::format("{} {}\n", run.lost_markers, run.stall_cycles);
        });
    for (const Finding& finding : store.profile.findings.all()) text += finding.message + '\n';
    return text + std::to_string(store.profile.markers);
  }

  static bool is_the_same_every_way(std::string_view capture) {
    const std::string general = of(capture, {.uses_plain_pages = false});
    return of(capture, {}) == general &&
           of(capture, {.uses_avx2 = false, .uses_second_thread = false}) == general;
  }
};

}  // namespace opstamp::test
