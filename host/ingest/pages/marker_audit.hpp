// Compares each decoded marker with what a Witness saw, and each run's count of lost markers with the
// witnessed markers that were never decoded.
#pragma once

#include <deque>
#include <map>

#include "host/store/zone_walk.hpp"

namespace opstamp {

class MarkerAudit {
 public:
  // A run is checked once it has ended, so until then its witnessed markers wait in `slabs`.
  MarkerAudit(const SiteTable& sites, Findings& findings, Slabs& slabs)
      : sites_(sites), findings_(findings), parked_(slabs) {}

  void add(const Image& image) { images_.emplace(image.id, image); }
  void add(const WitnessBatch& batch);
  // For each of a run's markers, in order, and then for the run.
  void check(const Origin& origin, const Marker& marker);
  void end_run(const RiscRun& run);
  void finish();

  uint64_t matched_markers() const { return matched_; }

 private:
  struct Stream {
    std::deque<Witnessed> waiting;
    std::deque<std::pair<uint64_t, uint64_t>> parked;  // the ranges of parked_ that come after those
    // Of the run in progress:
    uint64_t passed_over = 0;
    uint64_t mismatches = 0;
    std::string first_mismatch;
  };

  const ImageSite* site_of(const Witnessed& seen) const;
  bool agrees(const Witnessed& seen, const Origin& origin, const Marker& marker) const;
  bool unpark(Stream& stream);
  std::string describe_seen(const Witnessed& seen) const;
  void report(const RiscAddress& where, OpId op_id, uint32_t serial, std::string_view text);

  const SiteTable& sites_;
  Findings& findings_;
  SlabVector<Witnessed> parked_;
  std::map<uint32_t, Image> images_;
  std::map<RiscAddress, Stream> streams_;
  uint64_t matched_ = 0;
};

}  // namespace opstamp
