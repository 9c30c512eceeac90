// Zone trees as a table, as CSV and as folded stacks.
#pragma once

#include <string>

#include "host/query/zones/zone_report.hpp"

namespace opstamp {

std::string zones_as_text(const ZoneReport& report, bool is_corrected);
// Has both raw and corrected times.
std::string zones_as_csv(const ZoneReport& report);
// Each path with its self time. Sum zones overlap the others, and so are left out.
std::string zones_as_folded(const ZoneReport& report, bool is_corrected);

// A line for each thing that a reader of the figures must know, the findings among them.
std::string notes_on_zones(const ZoneReport& report, bool is_corrected);

}  // namespace opstamp
