#include "host/ingest/with_elves.hpp"

#include <algorithm>

#include "host/ingest/instructions/instruction_log.hpp"

namespace opstamp {

void convert_with_elves(std::span<const RawInput> inputs, const FirmwareFiles& firmware,
                        const std::filesystem::path& capture,
                        const std::function<void(double)>& on_progress) {
  if (std::ranges::all_of(inputs,
                          [&](const RawInput& input) { return is_instruction_log(input.file, firmware); }))
    return convert_logs(inputs, firmware, capture, {.on_progress = on_progress});
  convert_raw(inputs, firmware, capture, on_progress);
}

}  // namespace opstamp
