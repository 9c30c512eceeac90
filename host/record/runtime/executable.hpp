// Code for a tile, ready to be written to L1: the firmware, or a kernel.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "host/base/elf_symbols.hpp"

namespace opstamp {

struct Firmware {
  std::vector<std::byte> bytes;  // from OPSTAMP_L1_BASE
  bool has_profiler = true;
  std::optional<ElfFile> elf;  // for a .bin or .hex, the .elf beside it if that holds the same bytes
  Stamp stamp = Stamp::kSoftware;

  // Reads an .elf, .bin or Intel .hex file. Throws Error unless it is our firmware, of our format version.
  static Firmware read(const std::filesystem::path& path);
};

struct Kernel {
  std::string name;
  ElfFile elf;
  std::vector<std::byte> bytes;  // from OPSTAMP_KERNEL_BASE; empty if it is too large for any L1
  uint64_t l1_bytes = 0;         // with its variables
  std::vector<ImageSite> sites;
  uint64_t hash = 0;  // of its bytes and sites

  // Throws Error if the file has no kernel_main, or more sites or sum zones than there is room for.
  static Kernel read(const std::filesystem::path& path, const std::string& name);
};

// The bytes of an Intel HEX file that starts at `base` and spans no more than `max_bytes`.
// Throws Error, starting "LINE: ", if it is malformed.
std::vector<std::byte> parse_intel_hex(std::string_view text, uint32_t base, uint32_t max_bytes);

}  // namespace opstamp
