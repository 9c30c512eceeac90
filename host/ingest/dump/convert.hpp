// What users take from standalone firmware, to a capture: dumps of its memory, and what opstamp_drain() sent.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>

#include "host/capture/frames/firmware.hpp"

namespace opstamp {

struct RawInput {
  std::filesystem::path file;
  std::string name;  // for messages
};

// The ELF files that --elf names. Throws Error if one cannot be read.
class FirmwareFiles {
 public:
  explicit FirmwareFiles(std::span<const std::filesystem::path> paths);
  FirmwareFiles(const FirmwareFiles&) = delete;
  FirmwareFiles& operator=(const FirmwareFiles&) = delete;

  const std::vector<FirmwareFile>& all() const { return all_; }

 private:
  std::deque<ElfFile> elves_;
  std::vector<FirmwareFile> all_;
};

// Whether the file looks like one of the three kinds below.
bool needs_elf(const std::filesystem::path& path);

// Each input is a raw dump, a $writememh file or a stream, and there must be an ELF file. `capture` appears
// whole or not at all. What is wrong with part of an input is noted in it, and becomes a finding when it is
// decoded. Throws Error if a file cannot be read, or holds nothing of the profiler's.
void convert_raw(std::span<const RawInput> inputs, const FirmwareFiles& firmware,
                 const std::filesystem::path& capture,
                 const std::function<void(double fraction)>& on_progress = {});

}  // namespace opstamp
