// Gives rows to runs whose markers were fed to a released sink by hand.
#pragma once

#include <map>

#include "host/compat/profile_sink.hpp"
#include "host/store/zone_builder.hpp"

namespace opstamp {

class FedRuns {
 public:
  // If it `corrects`, add_zones() must follow the markers of those zones, to give their overheads.
  explicit FedRuns(bool corrects = false) : corrects_(corrects) {}

  void add_markers(const Origin& origin, std::span<const Marker> markers, const SiteTable& sites);
  void add_zones(const Origin& origin, std::span<const Zone> zones, const SiteTable& sites);
  // The run with rows: its own if it came from a decoder, or else those of its markers.
  RiscRun finish(RiscRun run);
  // The runs that have markers and have not ended.
  std::vector<Origin> under_way(bool even_with_open_zones) const;

 private:
  struct Fed {
    Origin origin;
    ZoneBuilder builder;
    std::vector<OpenRow> ended;  // that wait for their overheads
  };

  bool corrects_;
  std::shared_ptr<RowSpace> space_ = std::make_shared<RowSpace>();
  std::map<RiscAddress, Fed> runs_;
};

}  // namespace opstamp
