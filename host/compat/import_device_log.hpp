// Reads a tt-metal device log, of any header generation, into the records that a capture gives.
#pragma once

#include <array>

#include "host/compat/profile_sink.hpp"
#include "host/ingest/log/log_rows.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

// Rows come in no order, so all are read first. Past `held_rows`, they wait in a temporary file.
// Throws Error if none can be read.
void import_device_log(TableReader& table, ProfileSink& sink, Profile& profile,
                       size_t held_rows = kHeldLogRows);

}  // namespace opstamp
