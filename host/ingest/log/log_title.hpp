// The chip, from the lines above a device log's header.
#pragma once

#include "host/base/chip.hpp"
#include "host/ingest/csv/table_reader.hpp"

namespace opstamp {

// Throws Error if they give no clock, or one that cannot be read whole.
Chip chip_in_titles(const TableReader& table);

}  // namespace opstamp
