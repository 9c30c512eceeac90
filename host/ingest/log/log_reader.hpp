// Reads a tt-metal device log, of any header generation, into the store.
#pragma once

#include <functional>

#include "host/ingest/log/log_rows.hpp"
#include "host/store/store.hpp"

namespace opstamp {

// Rows come in no order, so all are read first, and then `on_read` is called. Past `held_rows`, they wait in
// a temporary file. Throws Error if none can be read.
void read_device_log(TableReader& table, Store& store, size_t held_rows = kHeldLogRows,
                     const std::function<void()>& on_read = {});

}  // namespace opstamp
