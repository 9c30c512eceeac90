#include "host/record/runtime/executable.hpp"

#include <fmt/core.h>
#include <opstamp/firmware_header.h>
#include <opstamp/sections.h>
#include <xxhash.h>

#include <algorithm>
#include <cstring>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

constexpr uint64_t kMaxImageFileBytes = 1 << 20;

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
  if (word_at(firmware.bytes, OPSTAMP_FIRMWARE_PROFILES) == OPSTAMP_FIRMWARE_USES_UNIT)
    firmware.stamp = Stamp::kUnit;
  return firmware;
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
  check_unit_sites(kernel.elf, name);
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

}  // namespace opstamp
