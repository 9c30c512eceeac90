#include "host/ingest/dump/elf_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <set>

#include "host/base/elf_symbols.hpp"
#include "host/base/error.hpp"
#include "host/base/text.hpp"
#include "host/ingest/dump/ring.hpp"
#include "host/ingest/dump/stream_log.hpp"

namespace opstamp::dump {
namespace {

constexpr uint32_t kAddressMask = (1U << OPSTAMP_DUMP_CHECK_SHIFT) - 1;
constexpr size_t kMaxStrangeSites = 65536;

struct CodeCheck {
  uint64_t compared_bytes = 0;
  std::string difference;
};

// A buffer knows its own address, which gives the dump's.
CodeCheck compare_code(std::string_view dump, const Buffer& buffer, const ElfFile& elf) {
  CodeCheck check;
  const uint64_t base = buffer.header.address - buffer.offset;
  for (const ElfSection& section : elf.sections) {
    const uint64_t offset = section.address - base;
    if (!section.is_constant || offset >= dump.size()) continue;
    const std::string_view theirs = dump.substr(offset, section.bytes.size());
    const auto same =
        std::mismatch(theirs.begin(), theirs.end(), reinterpret_cast<const char*>(section.bytes.data()));
    check.compared_bytes += theirs.size();
    if (same.first == theirs.end()) continue;
    check.difference = fmt::format("its section {} differs from the dump at {:#x}", printable(section.name),
                                   section.address + (same.first - theirs.begin()));
    return check;
  }
  const std::optional<uint64_t> start = elf.symbol("opstamp_start");
  if (!elf.symbols.empty() && start != buffer.header.code_address) {
    check.difference = fmt::format("it does not have opstamp_start at {:#x}", buffer.header.code_address);
  }
  return check;
}

std::map<uint32_t, ImageSite> sites_by_word(const ElfFile& elf, const std::string& elf_name,
                                            bool is_other_firmware, uint32_t site_bits) {
  std::map<uint32_t, ImageSite> sites;
  for (const char* name : {OPSTAMP_SITES_SECTION, OPSTAMP_SUMS_SECTION}) {
    const ElfSection* section = elf.section(name);
    if (section == nullptr) continue;
    const bool is_sums = std::string_view(name) == OPSTAMP_SUMS_SECTION;
    if (section->address + section->bytes.size() > OPSTAMP_DUMP_SUM_SITE ||
        (is_sums && section->address != 0)) {
      if (is_other_firmware) continue;
      throw Error(
          fmt::format("{}: its section {} must lie at address 0, and hold at most {}; have the linker "
                      "script say `{} 0 (INFO) : {{ *({}) }}`",
                      elf_name, name, counted(OPSTAMP_DUMP_SUM_SITE, "byte"), name, name));
    }
    for (ImageSite& site : sites_in(elf, name, is_sums ? OPSTAMP_SUM_BYTES : OPSTAMP_SITE_BYTES)) {
      site.address += is_sums ? OPSTAMP_DUMP_SUM_SITE : 0;
      const std::string checked = site.is_function ? "" : site.name;
      const uint32_t check = OPSTAMP_DUMP_CHECK(checked.c_str(), checked.size() + 1, site.line);
      // Version 2 has only the check's top bits, but for a sum zone.
      const uint32_t lost_bits = is_sums || site_bits == 0 ? 0 : 7 + site_bits;
      const uint32_t word = site.address + (check >> lost_bits << lost_bits);
      sites[word] = std::move(site);
    }
  }
  return sites;
}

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

// Version 2's short check passes one strange site in 64. So a site keeps its name only if its neighbours that
// ran pass too.
void forget_doubtful_sites(const std::vector<Buffer>& buffers, std::map<uint32_t, ImageSite>& sites) {
  std::set<std::pair<uint32_t, uint32_t>> by_address;
  for (const Buffer& buffer : buffers) {
    for (const LogRecord& record : buffer.log ? std::span(buffer.log->records) : std::span<LogRecord>()) {
      const uint32_t word = record.site & ~OPSTAMP_KIND_MASK;
      if (record.type < LogRecord::kTotal && record.type != LogRecord::kEnd)
        by_address.emplace(word & kAddressMask, word);
    }
  }
  const std::vector<std::pair<uint32_t, uint32_t>> ran(by_address.begin(), by_address.end());
  std::vector<uint32_t> doubted;
  const auto fails = [&](size_t i) { return i < ran.size() && !sites.contains(ran[i].second); };
  for (size_t i = 0; i < ran.size(); ++i) {
    if (fails(i - 1) || fails(i + 1)) doubted.push_back(ran[i].second);
  }
  for (const uint32_t word : doubted) sites.erase(word);
}

void report_slotless_sums(const std::map<uint32_t, ImageSite>& sites, const Buffer& buffer,
                          std::vector<Finding>& findings) {
  for (const auto& [word, site] : sites) {
    if (site.address < OPSTAMP_DUMP_SUM_SITE + buffer.header.sums * kSumBytes) continue;
    findings.push_back(
        {.kind = FindingKind::kMarkersDropped,
         .message = fmt::format("the sum zone \"{}\" ({}:{}) is not recorded, as there are {} slots; "
                                "raise OPSTAMP_PORT_SUMS, or give many tasks a larger buffer",
                                site.name, site.file, site.line, buffer.header.sums),
         .zone = site.name});
  }
}

}  // namespace

Symbols name_sites(std::string_view dump, const ElfFile& elf, const std::string& elf_name,
                   std::vector<Buffer>& buffers, std::vector<Finding>& findings) {
  const CodeCheck code = compare_code(dump, buffers.front(), elf);
  std::map<uint32_t, ImageSite> sites =
      sites_by_word(elf, elf_name, !code.difference.empty(),
                    buffers.front().log ? buffers.front().log->header.site_bits : 0);
  // With the code there and the same, a word that is no site is damage, which the decoder reports.
  const bool is_proven = code.compared_bytes > 0 && code.difference.empty() && !sites.empty();
  if (!is_proven) forget_doubtful_sites(buffers, sites);
  std::map<uint32_t, uint32_t> strangers;
  const auto resolve = [&](uint32_t& word) {
    const uint32_t site = word & ~OPSTAMP_KIND_MASK;
    if (sites.contains(site)) {
      word &= kAddressMask;
    } else if (is_proven || strangers.size() == kMaxStrangeSites) {
      word |= OPSTAMP_NOT_SITE_MASK;
    } else {
      const uint32_t next = kAddressMask + 1 + strangers.size() * OPSTAMP_SITE_BYTES;
      word = strangers.try_emplace(site, next).first->second | (word & OPSTAMP_KIND_MASK);
    }
  };
  for (Buffer& buffer : buffers) {
    for (Run& run : buffer.runs) {
      for (PageWords& page : run.pages) each_site_word(page, resolve);
    }
    for (LogRecord& record : buffer.log ? std::span(buffer.log->records) : std::span<LogRecord>()) {
      if (record.is_marker() && record.type != LogRecord::kEnd) resolve(record.site);
    }
  }
  Symbols symbols{{.id = 1, .name = elf_name}, code.difference.empty() && strangers.empty()};
  for (const auto& [word, site] : sites) symbols.image.sites.push_back(site);
  for (const auto& [word, address] : strangers)
    symbols.image.sites.push_back({address, fmt::format("unknown site {:#x}", word & kAddressMask)});
  std::ranges::sort(symbols.image.sites, {}, &ImageSite::address);
  if (symbols.is_same_firmware) {
    report_slotless_sums(sites, buffers.front(), findings);
    return symbols;
  }
  std::string cause = code.difference;
  if (cause.empty())
    cause = sites.empty() ? "it has no section " OPSTAMP_SITES_SECTION : "or the dump is damaged";
  findings.push_back(
      {FindingKind::kSymbolsMismatch,
       fmt::format("{} is not the firmware that ran ({}); {} not in it, and named by number", elf_name, cause,
                   counted(strangers.size(), "site") + (strangers.size() == 1 ? " is" : " are"))});
  return symbols;
}

}  // namespace opstamp::dump
