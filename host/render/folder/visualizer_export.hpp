// A profile as a performance folder of ttnn-visualizer.
#pragma once

#include "host/ingest/load.hpp"

namespace opstamp {

// `input` is a capture or a device log. The folder is created if need be. Throws Error if nothing can be
// read or written, if there is no op, or if the folder holds an input or another profiler's results.
Profile export_for_visualizer(const std::filesystem::path& input, const std::filesystem::path& folder,
                              const InputOptions& options = {});

}  // namespace opstamp
