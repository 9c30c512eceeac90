// A capture decoded in memory, with everything that streamed past.
#pragma once

#include <opstamp/host.hpp>

#include <algorithm>

#include "host/compat/audit.hpp"

namespace opstamp::test {

struct Seen {
  uint32_t op_id = 0;
  Risc risc = Risc::kBrisc;
  MarkerType type = MarkerType::kEvent;
  std::string name;
  uint64_t cycle = 0;
  uint64_t value = 0;
  bool operator==(const Seen&) const = default;
};

struct SeenZone {
  std::string name;
  uint64_t begin_cycle = 0;
  uint64_t end_cycle = 0;
  bool operator<(const SeenZone& other) const {
    return std::tie(begin_cycle, end_cycle, name) < std::tie(other.begin_cycle, other.end_cycle, other.name);
  }
};

class Decoded final : public ProfileSink {
 public:
  // Throws Error if nothing can be read.
  explicit Decoded(std::string_view capture) { decode_pass(capture, decode_pass(capture, {}), true); }

  void markers(const Origin& origin, std::span<const Marker> batch) override {
    for (const Marker& marker : batch) {
      seen.push_back({value_of(origin.op_id), origin.where.risc, marker.type, profile.sites[marker.site].name,
                      marker.cycle, marker.value});
    }
  }
  void zones(const Origin& /*origin*/, std::span<const Zone> batch) override {
    for (const Zone& zone : batch)
      seen_zones.push_back({profile.sites[zone.site].name, zone.begin_cycle, zone.end_cycle});
  }
  void run_ended(const RiscRun& run) override { runs.push_back(run); }

  // The messages of the findings that are not of these kinds.
  std::vector<std::string> findings_but(const std::set<FindingKind>& kinds = {}) const {
    std::vector<std::string> messages;
    for (const Finding& finding : profile.findings.all()) {
      if (!kinds.contains(finding.kind)) messages.push_back(finding.message);
    }
    return messages;
  }

  Profile profile;
  std::vector<Seen> seen;
  std::vector<SeenZone> seen_zones;
  std::vector<RiscRun> runs;
  std::vector<OpRow> rows;

 private:
  OrphanSet decode_pass(std::string_view capture, OrphanSet orphans, bool is_second = false) {
    if (is_second && orphans.empty()) return {};
    profile = Profile();
    seen.clear();
    seen_zones.clear();
    runs.clear();
    CaptureReader reader(source_of(capture), "capture");
    OpTable ops;
    Audit audit(profile.findings);
    OrphanSet found = decode(reader, "capture", {this, &ops, &audit}, profile, {std::move(orphans)});
    rows = ops.take_rows(profile.findings);
    return found;
  }
};

}  // namespace opstamp::test
