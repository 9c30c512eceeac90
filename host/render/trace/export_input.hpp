// The checks that every export makes before it writes.
#pragma once

#include "host/ingest/load.hpp"

namespace opstamp {

// The capture or device log that `input` stands for. Throws Error if it is neither, or if one of `outputs`
// is that file or the one that ids are checked against.
std::filesystem::path file_to_export(const std::filesystem::path& input, const InputOptions& options,
                                     const std::vector<std::filesystem::path>& outputs);

}  // namespace opstamp
