// The `tracks` table: whatever stamps markers in an order of its own.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "host/base/run.hpp"

namespace opstamp {

struct Track {
  enum class Kind : uint8_t { kRisc, kHart, kInterrupt, kTask };
  static constexpr std::array<std::string_view, 4> kKindNames{"risc", "hart", "interrupt", "task"};

  RiscAddress where;
  Kind kind = Kind::kRisc;
  std::optional<uint32_t> hart;  // only standalone firmware's tracks have one
  std::string name;
};

// In the order that they first stamped.
class Tracks {
 public:
  void add(const RiscAddress& where, const RunInfo& run);
  // For names that firmware gave after their tracks had stamped.
  void rename(const RunInfo& run);

  std::optional<uint32_t> find(const RiscAddress& where) const;
  const std::vector<Track>& all() const { return rows_; }

 private:
  std::vector<Track> rows_;
  std::map<RiscAddress, uint32_t> numbers_;
};

}  // namespace opstamp
