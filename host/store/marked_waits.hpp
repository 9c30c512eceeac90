// Makes a launch's steps from its wait and signal markers, where no retire trace has given any.
#pragma once

#include "host/base/sync_markers.hpp"
#include "host/store/ops.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

class MarkedWaits {
 public:
  // Adds to `ops.waits`, unless the launch has steps already, or no keyed wait.
  void add(const OpRecord& launch, const Profile& profile, Ops& ops);

 private:
  class Launch;
  class Track;

  uint32_t place_in(uint32_t outer, SiteId site, const SiteTable& sites, WaitGraph& graph);
  SyncObject object_of(const SyncMarker& marker, uint64_t key, WaitGraph& graph);

  std::vector<std::optional<SyncMarker>> markers_;  // by site
  std::map<std::pair<uint32_t, SiteId>, uint32_t> places_;
  std::map<std::pair<std::string_view, uint64_t>, uint32_t> keys_;
};

}  // namespace opstamp
