// DWARF: the lines, functions and inlined calls of an ELF file.
#pragma once

#include <libelf.h>

#include "host/base/elf_file.hpp"

namespace opstamp {

// `out` must have its sections and symbols. A file without debug information adds nothing.
void read_debug_information(Elf* elf, ElfFile& out);

}  // namespace opstamp
