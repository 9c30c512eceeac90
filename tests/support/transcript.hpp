// All that a decode gives, as text, to compare the quick way through pages with the general one.
#pragma once

#include <fmt/core.h>

#include "host/compat/decoder.hpp"

namespace opstamp::test {

class DecodeTranscript final : public ProfileSink {
 public:
  // Both passes. Throws Error if nothing can be read.
  static std::string of(std::string_view capture, bool uses_plain_pages) {
    DecodeTranscript transcript;
    DecodeOptions options{.uses_plain_pages = uses_plain_pages};
    for (int pass = 0; pass == 0 || (pass == 1 && !options.orphans.empty()); ++pass) {
      Profile profile;
      CaptureReader reader(source_of(capture), "capture");
      options.orphans = decode(reader, "capture", {&transcript}, profile, options);
      for (const Finding& finding : profile.findings.all()) transcript.rest_ += finding.message + '\n';
    }
    return transcript.markers_ + transcript.zones_ + transcript.rest_;
  }

  void markers(const Origin& /*origin*/, std::span<const Marker> markers) override {
    for (const Marker& marker : markers) markers_ += line_of(marker);
  }
  void zones(const Origin& /*origin*/, std::span<const Zone> zones) override {
    for (const Zone& zone : zones) {
      zones_ += fmt::format("{} {} {} {} {} {}\n", index_of(zone.site), zone.depth, zone.begin_cycle,
                            zone.end_cycle, zone.stall_cycles, zone.overhead_cycles.value_or(UINT64_MAX));
    }
  }
  void run_ended(const RiscRun& run) override {
    rest_ += fmt::format("{} {} {} {}\n", run.kept_markers, run.lost_markers, run.record_bytes,
                         run.kernel_overhead_cycles.value_or(UINT64_MAX));
    for (const Marker& marker : run.last_markers) rest_ += line_of(marker);
  }

 private:
  static std::string line_of(const Marker& marker) {
    return fmt::format("{} {} {} {} {} {}\n", marker.cycle, marker.value, index_of(marker.site),
                       static_cast<int>(marker.type), static_cast<int>(marker.trust), marker.sum.count);
  }

  std::string markers_;
  std::string zones_;
  std::string rest_;
};

}  // namespace opstamp::test
