// Parses the rows of a device log.
#pragma once

#include "host/ingest/csv/table_reader.hpp"
#include "host/ingest/log/row_sorter.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

inline constexpr std::array<std::string_view, 2> kDeviceLogKeyColumns{"RISC processor type", "PCIe slot"};

inline constexpr size_t kHeldLogRows = 1 << 20;

// Fills in the profile's run and sites, and adds a finding for each bad row.
void read_log_rows(TableReader& table, Profile& profile, RowSorter& rows);

}  // namespace opstamp
