// The places in source code that markers come from.
#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "host/base/chip.hpp"

namespace opstamp {

enum class SiteId : uint32_t {};

constexpr size_t index_of(SiteId id) { return static_cast<size_t>(id); }

// What a site's markers mean. The reader decides it once, and no query looks at a name for it.
enum class Role : uint8_t { kUser, kFirmware, kKernel, kWait, kStall, kDispatch };
inline constexpr std::array<std::string_view, 6> kRoleNames{"user", "firmware", "kernel",
                                                            "wait", "stall",    "dispatch"};

// What a data marker's value holds. host/store/point_fields.hpp takes it apart.
enum class Payload : uint8_t { kNumber, kCounter, kNocEvent };

struct Site {
  std::string name;
  std::string file;
  uint32_t line = 0;
  Role role = Role::kUser;  // no part of its identity
  Payload payload = Payload::kNumber;
  bool operator<(const Site& other) const {
    return std::tie(line, name, file, payload) < std::tie(other.line, other.name, other.file, other.payload);
  }
};

// The role of a site in firmware that was built with our headers, by where its marker was written.
Role role_by_source(std::string_view file, bool is_sum);

// Gives equal sites one id, whichever kernels and source files they were compiled into.
class SiteTable {
 public:
  SiteTable();

  SiteId intern(const Site& site);
  const Site& operator[](SiteId id) const { return sites_[index_of(id)]; }
  size_t size() const { return sites_.size(); }
  bool has_keyed_waits() const { return has_keyed_waits_; }

  // The zones that no kernel declares.
  static constexpr SiteId firmware(const RiscAddress& where) {
    return SiteId{where.core == kDispatchCore ? 2 * kFamilies + 1 : family_of(where.risc)};
  }
  static constexpr SiteId kernel(Risc risc) { return SiteId{kFamilies + family_of(risc)}; }
  static constexpr SiteId stall() { return SiteId{2 * kFamilies}; }
  static constexpr bool is_built_in(SiteId site) { return index_of(site) <= 2 * kFamilies + 1; }

 private:
  // The three TRISCs share their zones' names.
  static constexpr uint32_t kFamilies = 3;
  static constexpr uint32_t family_of(Risc risc) {
    return is_task(risc) ? 0 : std::min<uint32_t>(index_of(risc), kFamilies - 1);
  }

  std::deque<Site> sites_;
  std::map<Site, SiteId> ids_;
  bool has_keyed_waits_ = false;
};

}  // namespace opstamp
