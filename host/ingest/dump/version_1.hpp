// A dump of buffers of version 1, to a capture of the pages that our own tile would have given.
#pragma once

#include "host/base/elf_file.hpp"
#include "host/capture/capture.hpp"

namespace opstamp::dump {

// The dump must hold the start of a buffer. Throws Error if none can be read.
void convert_version_1(std::string_view bytes, const ElfFile& elf, const std::string& elf_name,
                       CaptureWriter& capture);

}  // namespace opstamp::dump
