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

struct Site {
  std::string name;
  std::string file;
  uint32_t line = 0;
  bool operator<(const Site& other) const {
    return std::tie(line, name, file) < std::tie(other.line, other.name, other.file);
  }
};

// Gives equal sites one id, whichever kernels and source files they were compiled into.
class SiteTable {
 public:
  SiteTable();

  SiteId intern(const Site& site);
  const Site& operator[](SiteId id) const { return sites_[index_of(id)]; }
  size_t size() const { return sites_.size(); }

  // The zones that no kernel declares.
  static constexpr SiteId firmware(const RiscAddress& where) {
    return SiteId{where.core == kDispatchCore ? 2 * kFamilies + 1 : family_of(where.risc)};
  }
  static constexpr SiteId kernel(Risc risc) { return SiteId{kFamilies + family_of(risc)}; }
  static constexpr SiteId stall() { return SiteId{2 * kFamilies}; }

 private:
  // The three TRISCs share their zones' names.
  static constexpr uint32_t kFamilies = 3;
  static constexpr uint32_t family_of(Risc risc) { return std::min<uint32_t>(index_of(risc), kFamilies - 1); }

  std::deque<Site> sites_;
  std::map<Site, SiteId> ids_;
};

}  // namespace opstamp
