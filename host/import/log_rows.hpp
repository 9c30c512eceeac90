// The rows of a device log, parsed, and sorted by RISC, op id and time.
#pragma once

#include <map>
#include <vector>

#include "host/import/table_reader.hpp"
#include "host/model/profile.hpp"

namespace opstamp {

struct LogRow {
  enum class Role : uint8_t { kOther, kFirmware, kKernel };

  uint64_t cycle = 0;
  uint64_t value = 0;
  SiteId site{};
  uint32_t line = 0;
  MarkerType type = MarkerType::kEvent;
  Role role = Role::kOther;
};

struct LogKey {
  RiscAddress where;
  OpId op_id = OpId::kUntagged;
  uint32_t trace_id = 0;
  uint32_t replay = 0;
  bool is_traced = false;

  auto tied() const { return std::tie(where, op_id, is_traced, trace_id, replay); }
  bool operator<(const LogKey& other) const { return tied() < other.tied(); }
};

using LogRows = std::map<LogKey, std::vector<LogRow>>;

// Fills in the profile's run and sites, and adds a finding for each bad row.
LogRows read_log_rows(TableReader& table, Profile& profile);

}  // namespace opstamp
