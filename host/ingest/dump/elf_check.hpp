// Checks that an ELF file is the firmware that ran, and names the dump's sites from it.
#pragma once

#include "host/base/elf_file.hpp"
#include "host/ingest/dump/buffers.hpp"

namespace opstamp::dump {

struct Symbols {
  Image image;
  bool is_same_firmware = true;
};

// Takes the checks out of the pages' site words. A site that fails its check is named by its number, never by
// a wrong name. Throws Error if the firmware's linker script has put its sites where markers cannot name
// them.
Symbols name_sites(std::string_view dump, const ElfFile& elf, const std::string& elf_name,
                   std::vector<Buffer>& buffers, std::vector<Finding>& findings);

}  // namespace opstamp::dump
