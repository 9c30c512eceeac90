// A profile as a timeline: a track for each RISC's zones, and one for each device's ops.
#pragma once

#include "host/ingest/load.hpp"

namespace opstamp {

enum class TraceFormat : uint8_t { kChrome, kPerfetto };

// `input` is a capture or a device log. Throws Error if nothing can be read or written.
Profile export_trace(const std::filesystem::path& input, TraceFormat format,
                     const std::filesystem::path& output, const InputOptions& options = {});

}  // namespace opstamp
