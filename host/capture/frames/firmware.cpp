#include "host/capture/frames/firmware.hpp"

#include <fmt/core.h>
#include <opstamp/sections.h>

#include <algorithm>

#include "host/base/elf_symbols.hpp"
#include "host/base/error.hpp"
#include "host/base/text.hpp"

namespace opstamp {

CodeCheck compare_code(const ElfFile& elf, uint64_t code_address, std::span<const Extent> dump,
                       uint64_t base) {
  CodeCheck check;
  for (const ElfSection& section : elf.sections) {
    for (const Extent& extent : dump) {
      const uint64_t offset = section.address - base - extent.offset;
      if (!section.is_constant || offset >= extent.bytes.size()) continue;
      const std::string_view theirs = extent.bytes.substr(offset, section.bytes.size());
      const auto same =
          std::mismatch(theirs.begin(), theirs.end(), reinterpret_cast<const char*>(section.bytes.data()));
      check.compared_bytes += theirs.size();
      if (same.first == theirs.end()) continue;
      check.difference = fmt::format("its section {} differs from the dump at {:#x}", printable(section.name),
                                     section.address + (same.first - theirs.begin()));
      return check;
    }
  }
  if (!elf.symbols.empty() && elf.symbol("opstamp_start") != code_address)
    check.difference = fmt::format("it does not have opstamp_start at {:#x}", code_address);
  return check;
}

std::map<uint32_t, ImageSite> sites_by_word(const FirmwareFile& firmware, bool is_other_firmware) {
  if (!is_other_firmware) check_unit_sites(firmware.elf, firmware.name);
  std::map<uint32_t, ImageSite> sites;
  for (const char* name : {OPSTAMP_SITES_SECTION, OPSTAMP_SUMS_SECTION}) {
    const ElfSection* section = firmware.elf.section(name);
    if (section == nullptr) continue;
    const bool is_sums = std::string_view(name) == OPSTAMP_SUMS_SECTION;
    if (section->address + section->bytes.size() > OPSTAMP_DUMP_SUM_SITE ||
        (is_sums && section->address != 0)) {
      if (is_other_firmware) continue;
      throw Error(
          fmt::format("{}: its section {} must lie at address 0, and hold at most {}; have the linker "
                      "script say `{} 0 (INFO) : {{ *({}) }}`",
                      firmware.name, name, counted(OPSTAMP_DUMP_SUM_SITE, "byte"), name, name));
    }
    for (ImageSite& site : sites_in(firmware.elf, name, is_sums ? OPSTAMP_SUM_BYTES : OPSTAMP_SITE_BYTES)) {
      site.address += is_sums ? OPSTAMP_DUMP_SUM_SITE : 0;
      const std::string checked = site.is_function ? "" : site.name;
      const uint32_t word = site.address + OPSTAMP_DUMP_CHECK(checked.c_str(), checked.size() + 1, site.line);
      sites[word | (site.is_named ? kNamedSiteBit : 0)] = site;
    }
  }
  return sites;
}

Finding wrong_firmware(const std::string& name, std::string difference, bool has_sites,
                       size_t unknown_sites) {
  if (difference.empty())
    difference = has_sites ? "or its markers are damaged" : "it has no section " OPSTAMP_SITES_SECTION;
  return {FindingKind::kSymbolsMismatch,
          fmt::format("{} is not the firmware that ran ({}); {} not in it, and named by number", name,
                      difference, counted(unknown_sites, "site") + (unknown_sites == 1 ? " is" : " are"))};
}

Finding slotless_sum(const Site& site, uint32_t slots) {
  return {.kind = FindingKind::kMarkersDropped,
          .message = fmt::format("the sum zone \"{}\" ({}:{}) is not recorded, as there are {} slots; "
                                 "raise OPSTAMP_PORT_SUMS, or give many tasks a larger buffer",
                                 site.name, site.file, site.line, slots),
          .zone = site.name};
}

}  // namespace opstamp
