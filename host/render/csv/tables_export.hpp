// `export --format tables`: a CSV file for each of the store's tables.
#pragma once

#include "host/ingest/input.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

// `input` may be of any kind. The folder is created if need be. Throws Error if nothing can be read or
// written, or if a table would replace an input.
Profile export_tables(const std::filesystem::path& input, const std::filesystem::path& folder,
                      const InputOptions& options = {});

}  // namespace opstamp
