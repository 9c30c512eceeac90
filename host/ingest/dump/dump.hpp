// One dump of standalone firmware's memory, or one stream of its frames, to a capture. docs/porting.md.
#pragma once

#include <filesystem>
#include <string_view>

#include "host/base/elf_file.hpp"
#include "host/capture/capture.hpp"

namespace opstamp {

// Whether the file holds one of the profiler's buffers.
bool is_dump(const std::filesystem::path& path);

// `capture` appears whole or not at all. What is wrong with the dump or the ELF is noted in it, and becomes
// findings when it is decoded. Throws Error if either file cannot be read, or the dump has no buffer
// and no frame.
void convert_dump(const std::filesystem::path& dump, const std::filesystem::path& elf,
                  const std::filesystem::path& capture);
void convert_dump(std::string_view dump, const ElfFile& elf, const std::string& elf_name,
                  CaptureWriter& capture);

}  // namespace opstamp
