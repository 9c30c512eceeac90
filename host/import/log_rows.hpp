// Parses the rows of a device log.
#pragma once

#include "host/import/row_sorter.hpp"
#include "host/import/table_reader.hpp"
#include "host/model/profile.hpp"

namespace opstamp {

// Fills in the profile's run and sites, and adds a finding for each bad row.
void read_log_rows(TableReader& table, Profile& profile, RowSorter& rows);

}  // namespace opstamp
