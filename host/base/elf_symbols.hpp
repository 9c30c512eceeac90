// What an ELF file says of its markers' sites, and of a PC.
#pragma once

#include "host/base/elf_file.hpp"
#include "host/base/run.hpp"

namespace opstamp {

// A name that is not C++'s stays as it is.
std::string demangle(const std::string& name);

// The user wants the line that called into these, not theirs.
bool is_our_header(const std::filesystem::path& file);

// 0 if the bytes end before it does.
uint32_t word_at(const std::vector<std::byte>& bytes, size_t offset);

// The sites of one section, and of both.
std::vector<ImageSite> sites_in(const ElfFile& elf, const char* section_name, size_t stride);
std::vector<ImageSite> sites_of(const ElfFile& elf);

// How its markers are stamped.
Stamp stamp_of(const ElfFile& elf);
// Throws Error if they go through the stamp unit, and it has more sites than a record can name.
void check_unit_sites(const ElfFile& elf, const std::string& name);

// What one instruction means to a reader of the retire trace. <opstamp/sections.h> has the kinds.
struct ElfProbe {
  uint32_t pc = 0;
  uint32_t kind = 0;
  uint32_t site = 0;
};
std::vector<ElfProbe> probes_of(const ElfFile& elf);

// Fills in the function, file and line of `stop.pc`.
void symbolise(const ElfFile& elf, Stop& stop);

}  // namespace opstamp
