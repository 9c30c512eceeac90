#include "host/ingest/dump/elf_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "host/capture/frames/firmware.hpp"
#include "host/ingest/dump/ring.hpp"

namespace opstamp::dump {
namespace {

// Calls visit(word) for each word of the page that holds a site, with a record's kind below it.
void each_site_word(PageWords& page, auto visit) {
  if (page.empty()) return;
  if ((page[0] & OPSTAMP_PAGE_GAP) != 0 && page.size() * sizeof(uint32_t) == sizeof(opstamp_gap)) {
    const uint32_t begins =
        std::min(page[offsetof(opstamp_gap, begins) / sizeof(uint32_t)], OPSTAMP_GAP_DEPTH);
    for (uint32_t i = 0; i < begins; ++i)
      visit(page[offsetof(opstamp_gap, begin_sites) / sizeof(uint32_t) + i]);
    return;
  }
  each_record(page, [&](size_t index) {
    if (page[index] == OPSTAMP_TOTAL) visit(page[index + offsetof(opstamp_total, site) / sizeof(uint32_t)]);
    if ((page[index] & 1) != 0 && (page[index] & OPSTAMP_KIND_MASK) != OPSTAMP_KIND_CONTROL)
      visit(page[index]);
  });
}

}  // namespace

Symbols name_sites(std::string_view dump, const ElfFile& elf, const std::string& elf_name,
                   std::vector<Buffer>& buffers, std::vector<Finding>& findings) {
  // A buffer knows its own address, which gives the dump's.
  const opstamp_dump& header = buffers.front().header;
  const CodeCheck code = compare_code(elf, header.code_address, std::array{Extent{0, dump}},
                                      header.address - buffers.front().offset);
  const std::map<uint32_t, ImageSite> sites = sites_by_word({elf_name, elf}, !code.difference.empty());
  // With the code there and the same, a word that is no site is damage, which the decoder reports.
  const bool is_proven = code.proves() && !sites.empty();
  std::map<uint32_t, uint32_t> unknown_sites;
  const auto resolve = [&](uint32_t& word) {
    const uint32_t site = word & ~OPSTAMP_KIND_MASK;
    if (sites.contains(site)) {
      word &= kSiteAddressMask;
    } else if (is_proven || unknown_sites.size() == kMaxUnknownSites) {
      word |= OPSTAMP_NOT_SITE_MASK;
    } else {
      const uint32_t next = kSiteAddressMask + 1 + unknown_sites.size() * OPSTAMP_SITE_BYTES;
      word = unknown_sites.try_emplace(site, next).first->second | (word & OPSTAMP_KIND_MASK);
    }
  };
  for (Buffer& buffer : buffers) {
    for (Run& run : buffer.runs) {
      for (PageWords& page : run.pages) each_site_word(page, resolve);
    }
  }
  Symbols symbols{{.id = 1, .name = elf_name}, code.difference.empty() && unknown_sites.empty()};
  for (const auto& [word, site] : sites) symbols.image.sites.push_back(site);
  for (const auto& [word, address] : unknown_sites)
    symbols.image.sites.push_back({address, fmt::format("unknown site {:#x}", word & kSiteAddressMask)});
  std::ranges::sort(symbols.image.sites, {}, &ImageSite::address);
  if (!symbols.is_same_firmware)
    findings.push_back(wrong_firmware(elf_name, code.difference, !sites.empty(), unknown_sites.size()));
  for (const auto& [word, site] : sites) {
    if (symbols.is_same_firmware && site.address >= OPSTAMP_DUMP_SUM_SITE + header.sums * kSumBytes)
      findings.push_back(slotless_sum({site.name, site.file, site.line}, header.sums));
  }
  return symbols;
}

}  // namespace opstamp::dump
