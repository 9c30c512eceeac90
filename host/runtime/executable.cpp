#include "host/runtime/executable.hpp"

#include <cxxabi.h>
#include <fmt/core.h>
#include <opstamp/firmware_header.h>
#include <opstamp/sections.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>
#include <memory>

#include "host/model/error.hpp"
#include "host/model/files.hpp"
#include "host/model/text.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

constexpr uint64_t kMaxImageFileBytes = 1 << 20;

uint32_t word_at(const std::vector<std::byte>& bytes, size_t offset) {
  uint32_t word = 0;
  if (offset + sizeof word <= bytes.size()) std::memcpy(&word, &bytes[offset], sizeof word);
  return word;
}

// The loaded bytes, or nothing if some lie outside the range.
std::optional<std::vector<std::byte>> flatten(const ElfFile& elf, uint32_t base, uint32_t max_bytes) {
  std::vector<std::byte> bytes;
  for (const Segment& segment : elf.segments) {
    if (segment.bytes.empty()) continue;
    const uint64_t offset = segment.address - base;
    if (offset > max_bytes || segment.bytes.size() > max_bytes - offset) return std::nullopt;
    bytes.resize(std::max(bytes.size(), offset + segment.bytes.size()));
    std::ranges::copy(segment.bytes, bytes.begin() + offset);
  }
  return bytes;
}

std::vector<std::byte> firmware_bytes(const ElfFile& elf) {
  return flatten(elf, OPSTAMP_L1_BASE, OPSTAMP_FIRMWARE_BYTES).value_or(std::vector<std::byte>{});
}

std::vector<std::byte> read_flat_image(const fs::path& path) {
  const std::string file = read_file(path, kMaxImageFileBytes);
  if (path.extension() == ".bin") {
    const auto bytes = std::as_bytes(std::span(file));
    return {bytes.begin(), bytes.end()};
  }
  try {
    return parse_intel_hex(file, OPSTAMP_L1_BASE, OPSTAMP_FIRMWARE_BYTES);
  } catch (const Error& error) {
    throw Error(fmt::format("{}:{}", path.string(), error.what()));
  }
}

// The user wants the line that called into these, not theirs.
bool is_our_header(const fs::path& file) {
  return file.filename() == "opstamp_port.h" || file.parent_path().string().ends_with("include/opstamp") ||
         file.parent_path().string().ends_with("profiler/opstamp");
}

std::string demangle(const std::string& name) {
  const std::unique_ptr<char, void (*)(void*)> plain(
      abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
  return plain && name.starts_with("_Z") ? plain.get() : name;
}

}  // namespace

Firmware Firmware::read(const fs::path& path) {
  Firmware firmware;
  if (path.extension() == ".bin" || path.extension() == ".hex") {
    firmware.bytes = read_flat_image(path);
    const fs::path beside = fs::path(path).replace_extension(".elf");
    if (fs::exists(beside)) firmware.elf = ElfFile::read(beside);
    if (firmware.elf && firmware_bytes(*firmware.elf) != firmware.bytes) firmware.elf.reset();
  } else {
    firmware.elf = ElfFile::read(path);
    firmware.bytes = firmware_bytes(*firmware.elf);
  }
  if (word_at(firmware.bytes, OPSTAMP_FIRMWARE_MAGIC) != OPSTAMP_FIRMWARE_MAGIC_VALUE ||
      firmware.bytes.size() > OPSTAMP_FIRMWARE_BYTES) {
    throw Error(path.string() + ": this is not an image of opstamp's tile firmware");
  }
  if (const uint32_t version = word_at(firmware.bytes, OPSTAMP_FIRMWARE_VERSION);
      version != OPSTAMP_FORMAT_VERSION) {
    throw Error(fmt::format("{}: the firmware writes format version {}, and this opstamp needs version {}",
                            path.string(), version, OPSTAMP_FORMAT_VERSION));
  }
  firmware.has_profiler = word_at(firmware.bytes, OPSTAMP_FIRMWARE_PROFILES) != 0;
  return firmware;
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
    const size_t name_offset = word_at(section->bytes, offset) - text->address;
    std::string name = string_at(name_offset);
    std::string file = string_at(name_offset + name.size() + 1);
    sites.push_back({static_cast<uint32_t>(section->address + offset), std::move(name),
                     fs::path(file).lexically_normal().string(), word_at(section->bytes, offset + 4)});
  }
  return sites;
}

std::vector<ImageSite> sites_of(const ElfFile& elf) {
  std::vector<ImageSite> sites = sites_in(elf, OPSTAMP_SITES_SECTION, OPSTAMP_SITE_BYTES);
  const std::vector<ImageSite> sums = sites_in(elf, OPSTAMP_SUMS_SECTION, OPSTAMP_SUM_BYTES);
  sites.insert(sites.end(), sums.begin(), sums.end());
  return sites;
}

Kernel Kernel::read(const fs::path& path, const std::string& name) {
  Kernel kernel{name, ElfFile::read(path)};
  if (kernel.elf.entry == 0) throw Error(name + " does not define void kernel_main()");
  kernel.l1_bytes =
      kernel.elf.symbol("opstamp_kernel_limit").value_or(OPSTAMP_KERNEL_BASE) - OPSTAMP_KERNEL_BASE;
  kernel.bytes =
      flatten(kernel.elf, OPSTAMP_KERNEL_BASE, OPSTAMP_L1_BYTES).value_or(std::vector<std::byte>{});
  if (kernel.bytes.empty() && kernel.l1_bytes <= OPSTAMP_L1_BYTES) {
    throw Error(name + " has a section of its own outside the kernel window");
  }
  kernel.sites = sites_of(kernel.elf);
  std::string identity(reinterpret_cast<const char*>(kernel.bytes.data()), kernel.bytes.size());
  for (const ImageSite& site : kernel.sites) identity += fmt::format("{}:{} ", site.name, site.line);
  kernel.hash = XXH3_64bits(identity.data(), identity.size());
  const size_t sums = std::ranges::count_if(
      kernel.sites, [](const ImageSite& site) { return site.address >= OPSTAMP_SUMS_BASE; });
  if (sums > OPSTAMP_MAX_SUMS) {
    throw Error(
        fmt::format("{} has {}, and the limit is {}", name, counted(sums, "sum zone"), OPSTAMP_MAX_SUMS));
  }
  return kernel;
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
