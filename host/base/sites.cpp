#include "host/base/sites.hpp"

#include "host/base/sync_markers.hpp"

namespace opstamp {

Role role_by_source(std::string_view file, bool is_sum) {
  const bool is_kernel_api =
      file.ends_with("opstamp/dma.hpp") || file.ends_with("opstamp/circular_buffer.hpp");
  return is_sum && is_kernel_api ? Role::kWait : Role::kUser;
}

SiteTable::SiteTable() {
  const auto add = [this](const char* name, Role role) { intern({name, "firmware", 0, role}); };
  for (const char* name : {"BRISC-FW", "NCRISC-FW", "TRISC-FW"}) add(name, Role::kFirmware);
  for (const char* name : {"BRISC-KERNEL", "NCRISC-KERNEL", "TRISC-KERNEL"}) add(name, Role::kKernel);
  add("PROFILER-STALL", Role::kStall);
  add("DISPATCH", Role::kDispatch);
}

SiteId SiteTable::intern(const Site& site) {
  const auto [entry, is_new] = ids_.try_emplace(site, SiteId{static_cast<uint32_t>(sites_.size())});
  if (!is_new) return entry->second;
  sites_.push_back(site);
  if (const std::optional<SyncMarker> sync = sync_marker_named(site.name);
      sync && sync->part == SyncMarker::Part::kWait) {
    sites_.back().role = Role::kWait;
    has_keyed_waits_ = true;
  }
  return entry->second;
}

}  // namespace opstamp
