// The ELF file of standalone firmware: its sites as markers name them, and whether it is the one that ran.
#pragma once

#include <opstamp/dump_format.h>

#include <map>
#include <span>

#include "host/base/elf_file.hpp"
#include "host/base/findings.hpp"
#include "host/base/sites.hpp"

namespace opstamp {

struct FirmwareFile {
  std::string name;
  const ElfFile& elf;
};

// Part of a dump. Only the differences between offsets have a meaning.
struct Extent {
  uint64_t offset = 0;
  std::string_view bytes;
  std::string_view unknown_bits;  // that a simulator gave as x or z, up to the last byte that has any
};

struct CodeCheck {
  uint64_t compared_bytes = 0;
  std::string difference;  // empty if there is none

  bool proves() const { return compared_bytes > 0 && difference.empty(); }
};

// `base` is the address that the dump's offset 0 has, and `code_address` is where the buffer says that
// opstamp_start() is. With no dump, only that is compared.
CodeCheck compare_code(const ElfFile& elf, uint64_t code_address, std::span<const Extent> dump = {},
                       uint64_t base = 0);

// By a site's address plus its check. Throws Error if the linker script has put them where markers cannot
// name them, unless it `is_other_firmware`.
std::map<uint32_t, ImageSite> sites_by_word(const FirmwareFile& firmware, bool is_other_firmware);

// `difference` is a CodeCheck's, and `unknown_sites` are the sites that ran and that the file lacks.
Finding wrong_firmware(const std::string& name, std::string difference, bool has_sites, size_t unknown_sites);
Finding slotless_sum(const Site& site, uint32_t slots);

inline constexpr size_t kMaxUnknownSites = 65536;
// Sites are aligned, so this bit of a site's word is free to say that the site `is_named`.
inline constexpr uint32_t kNamedSiteBit = 1;
inline constexpr uint32_t kSiteAddressMask = (1U << OPSTAMP_DUMP_CHECK_SHIFT) - 1;

}  // namespace opstamp
