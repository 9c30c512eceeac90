// Makes a capture of the inputs that need their ELF files.
#pragma once

#include "host/ingest/dump/convert.hpp"

namespace opstamp {

// Dumps and streams, or else instruction logs. They must be files.
void convert_with_elves(std::span<const RawInput> inputs, const FirmwareFiles& firmware,
                        const std::filesystem::path& capture,
                        const std::function<void(double)>& on_progress = {});

}  // namespace opstamp
