// Instructions as text, from the cross toolchain's objdump.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "host/base/elf_file.hpp"

namespace opstamp::code {

// By address.
using Disassembly = std::map<uint64_t, std::string>;

// Fills in the text of each address that is listed. Returns false if no objdump for RISC-V can be run.
bool disassemble(std::map<const ElfFile*, Disassembly>& wanted);

}  // namespace opstamp::code
