#include "host/base/elf_symbols.hpp"

#include <cxxabi.h>
#include <fmt/core.h>
#include <opstamp/sections.h>
#include <opstamp/unit_format.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "host/base/error.hpp"

namespace opstamp {
namespace fs = std::filesystem;

std::string demangle(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain && name.starts_with("_Z") ? plain.get() : name;
}

bool is_our_header(const fs::path& file) {
  return file.filename() == "opstamp_port.h" || file.parent_path().string().ends_with("include/opstamp") ||
         file.parent_path().string().ends_with("profiler/opstamp");
}

uint32_t word_at(const std::vector<std::byte>& bytes, size_t offset) {
  uint32_t word = 0;
  if (offset + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

std::vector<ImageSite> sites_in(const ElfFile& elf, const char* section_name, size_t stride) {
  std::vector<ImageSite> sites;
  const ElfSection* section = elf.section(section_name);
  const ElfSection* text = elf.section(OPSTAMP_TEXT_SECTION);
  if (section == nullptr || text == nullptr) return sites;
  const std::string_view all(reinterpret_cast<const char*>(text->bytes.data()), text->bytes.size());
  const auto string_at = [&](size_t offset) {
    const std::string_view rest = all.substr(std::min(offset, all.size()));
    return std::string(rest.substr(0, rest.find('\0')));
  };
  for (size_t offset = 0; offset < section->bytes.size(); offset += stride) {
    if (word_at(section->bytes, offset) == 0 && word_at(section->bytes, offset + 4) == 0)
      continue;  // padding
    const size_t name_offset = word_at(section->bytes, offset) - text->address;
    std::string name = string_at(name_offset);
    const bool is_function = name.starts_with(OPSTAMP_FUNCTION_MARK);
    std::string file =
        string_at(name_offset + (is_function ? 1 + OPSTAMP_FUNCTION_NAME_BYTES : name.size()) + 1);
    const bool is_named = name.starts_with(OPSTAMP_NAMED_MARK);
    name.erase(0, is_function || is_named ? 1 : 0);
    sites.push_back({static_cast<uint32_t>(section->address + offset), std::move(name),
                     fs::path(file).lexically_normal().string(), word_at(section->bytes, offset + 4),
                     is_function, is_named});
  }
  return sites;
}

std::vector<ImageSite> sites_of(const ElfFile& elf) {
  std::vector<ImageSite> sites = sites_in(elf, OPSTAMP_SITES_SECTION, OPSTAMP_SITE_BYTES);
  const std::vector<ImageSite> sums = sites_in(elf, OPSTAMP_SUMS_SECTION, OPSTAMP_SUM_BYTES);
  sites.insert(sites.end(), sums.begin(), sums.end());
  return sites;
}

Stamp stamp_of(const ElfFile& elf) {
  return elf.symbol(OPSTAMP_UNIT_SYMBOL) ? Stamp::kUnit : Stamp::kSoftware;
}

void check_unit_sites(const ElfFile& elf, const std::string& name) {
  constexpr uint64_t kMostBytes = OPSTAMP_UNIT_WINDOW_BYTES - OPSTAMP_UNIT_SITES_OFFSET;
  const ElfSection* section = elf.section(OPSTAMP_SITES_SECTION);
  if (section == nullptr || section->address + section->bytes.size() <= kMostBytes ||
      stamp_of(elf) != Stamp::kUnit)
    return;
  throw Error(fmt::format("{}: it has {} marker sites, and the stamp unit takes {}; use software markers",
                          name, section->bytes.size() / OPSTAMP_UNIT_SITE_BYTES,
                          (kMostBytes - std::min(kMostBytes, section->address)) / OPSTAMP_UNIT_SITE_BYTES));
}

std::vector<ElfProbe> probes_of(const ElfFile& elf) {
  std::vector<ElfProbe> probes;
  const ElfSection* section = elf.section(OPSTAMP_PROBES_SECTION);
  for (size_t at = 0; section != nullptr && at < section->bytes.size(); at += OPSTAMP_PROBE_BYTES) {
    // The linker leaves 0 for code that it has dropped.
    if (const uint32_t pc = word_at(section->bytes, at); pc != 0)
      probes.push_back({pc, word_at(section->bytes, at + 4), word_at(section->bytes, at + 8)});
  }
  return probes;
}

void symbolise(const ElfFile& elf, Stop& stop) {
  const auto symbol = std::ranges::find_if(elf.symbols, [&](const ElfSymbol& other) {
    return other.is_function && stop.pc - other.address < other.bytes;
  });
  if (symbol != elf.symbols.end()) stop.function = demangle(symbol->name);
  if (const auto after = std::ranges::upper_bound(elf.lines, stop.pc, {}, &SourceLine::address);
      after != elf.lines.begin()) {
    stop.file = std::prev(after)->file;
    stop.line = std::prev(after)->line;
  }
  for (auto call = elf.inlined_calls.rbegin(); call != elf.inlined_calls.rend(); ++call) {
    if (stop.pc < call->address || stop.pc >= call->end) continue;
    if (!is_our_header(stop.file)) {
      stop.function =
          fmt::format("{}, inlined in {}", call->function.substr(0, call->function.find('<')), stop.function);
      break;
    }
    stop.file = call->file;
    stop.line = call->line;
  }
  stop.file = fs::path(stop.file).lexically_normal().string();
}

}  // namespace opstamp
