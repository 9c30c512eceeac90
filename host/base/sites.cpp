#include "host/base/sites.hpp"

namespace opstamp {

SiteTable::SiteTable() {
  for (const char* name : {"BRISC-FW", "NCRISC-FW", "TRISC-FW", "BRISC-KERNEL", "NCRISC-KERNEL",
                           "TRISC-KERNEL", "PROFILER-STALL", "DISPATCH"}) {
    intern({name, "firmware", 0});
  }
}

SiteId SiteTable::intern(const Site& site) {
  const auto [entry, is_new] = ids_.try_emplace(site, SiteId{static_cast<uint32_t>(sites_.size())});
  if (is_new) sites_.push_back(site);
  return entry->second;
}

}  // namespace opstamp
