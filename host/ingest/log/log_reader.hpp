// Reads a tt-metal device log, of any header generation, into the store.
#pragma once

#include <functional>

#include "host/ingest/log/log_rows.hpp"
#include "host/store/store.hpp"

namespace opstamp {

class ExpectedLaunches;

struct LogOptions {
  ExpectedLaunches* expected = nullptr;    // a list to check op ids against, and to take names from
  size_t held_rows = kHeldLogRows;         // past this many, they wait in a temporary file
  std::function<void()> on_read;           // once the chip and the sites are known, before the first run
  std::span<const std::string> signposts;  // of the list
};

// Rows come in no order, so all are read first. Throws Error if none can be read.
void read_device_log(TableReader& table, Store& store, const LogOptions& options = {});

}  // namespace opstamp
