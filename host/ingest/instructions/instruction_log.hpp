// Instruction logs of any core or simulator, to a capture of cycles by instruction. docs/hotspots.md.
#pragma once

#include "host/ingest/dump/convert.hpp"

namespace opstamp {

// Whether it is one, and not a dump or a stream. It must be a file.
bool is_instruction_log(const std::filesystem::path& file, const FirmwareFiles& firmware);

struct InstructionLogOptions {
  bool splits_ops = true;  // at the firmware's markers. The capture then grows with the count of ops
  std::function<void(double fraction)> on_progress;
  std::function<bool()> should_stop;
};

// Each is read once, so it may be a pipe. What is wrong with some lines is noted in the capture, and becomes
// a finding. Throws Error if a file cannot be read, or is in no known format.
void convert_logs(std::span<const RawInput> logs, const FirmwareFiles& firmware,
                  const std::filesystem::path& capture, const InstructionLogOptions& options);

}  // namespace opstamp
