// Pairs one RISC's rows for one launch. Unlike a capture's, a log's ends have names, so one that is missing
// or wrong spoils only its own zone.
#pragma once

#include "host/import/log_rows.hpp"

namespace opstamp {

// Sends the markers and zones to the sink, and adds findings that name `file` and the rows' lines.
RiscRun pair_rows(const Origin& origin, std::span<const LogRow> rows, const std::string& file,
                  Profile& profile, ProfileSink& sink);

}  // namespace opstamp
