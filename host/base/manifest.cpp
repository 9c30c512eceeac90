#include "host/base/manifest.hpp"

#include <fmt/core.h>
#include <zlib.h>

#include <sstream>

#include "host/base/error.hpp"
#include "host/base/files.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

// Its size, and a checksum of its first 4 MiB, so that a log of gigabytes costs no time.
std::string fingerprint_of(const fs::path& path) {
  constexpr size_t kBlocks = 64;
  std::string block(64 << 10, '\0');
  File file = File::open(path);
  uLong sum = 0;
  for (size_t i = 0, count = block.size(); i < kBlocks && count == block.size(); ++i) {
    count = file.read(block);
    sum = ::crc32_z(sum, reinterpret_cast<const Bytef*>(block.data()), count);
  }
  return fmt::format("{}:{:08x}", fs::file_size(path), sum);
}

}  // namespace

void refuse_mixed_folder(const fs::path& folder) {
  if (std::error_code absent; !fs::exists(folder / kOldFilesName, absent)) return;
  throw Error(
      fmt::format("{}: a command is replacing this folder's files, or was killed while it did, so they may "
                  "be of two runs; write "
                  "it again. The earlier files are in {}",
                  folder.string(), (folder / kOldFilesName).string()));
}

std::optional<Manifest> Manifest::read(const fs::path& folder, std::string_view kind) {
  const fs::path path = folder / name_for(kind);
  if (std::error_code absent; !fs::is_regular_file(path, absent)) return std::nullopt;
  Manifest manifest;
  std::istringstream lines(read_file(path, 1 << 20));
  for (std::string fingerprint, name; lines >> fingerprint >> name;)
    manifest.fingerprints_[name] = fingerprint;
  return manifest;
}

void Manifest::add(std::string_view name, const fs::path& file) {
  fingerprints_[std::string(name)] = fingerprint_of(file);
}

std::string Manifest::text() const {
  std::string text;
  for (const auto& [name, fingerprint] : fingerprints_) text += fmt::format("{} {}\n", fingerprint, name);
  return text;
}

bool Manifest::vouches_for(const fs::path& folder, std::string_view name) const {
  const auto entry = fingerprints_.find(name);
  std::error_code absent;
  return entry != fingerprints_.end() && fs::is_regular_file(folder / name, absent) &&
         entry->second == fingerprint_of(folder / name);
}

}  // namespace opstamp
