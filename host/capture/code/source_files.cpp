#include "host/capture/code/source_files.hpp"

#include <sstream>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/unicode.hpp"

namespace opstamp::code {
namespace fs = std::filesystem;
namespace {

std::vector<std::string> lines_of(const fs::path& path) {
  constexpr uint64_t kMaxFileBytes = 16 << 20;
  constexpr size_t kMaxLineBytes = 400;
  std::vector<std::string> lines;
  try {
    std::istringstream text(read_text_file(path, kMaxFileBytes));
    for (std::string line; std::getline(text, line);) {
      line.erase(line.find_last_not_of(" \t\r") + 1);
      lines.emplace_back(first_bytes(line, kMaxLineBytes));
    }
  } catch (const Error&) {
    return {};  // Its lines then have only their numbers.
  }
  return lines;
}

}  // namespace

const SourceFiles::File& SourceFiles::find(const ElfFile& elf, const std::string& name) {
  const auto [entry, is_new] = files_.try_emplace({&elf, name}, File{fs::path(name).lexically_normal()});
  if (!is_new) return entry->second;
  std::vector<fs::path> places{name};
  for (const std::string& folder : elf.build_folders) places.push_back(fs::path(folder) / name);
  for (const fs::path& place : places) {
    std::error_code absent;
    if (place.is_relative() || !fs::is_regular_file(place, absent)) continue;
    return entry->second = {place.lexically_normal(), lines_of(place),
                            fs::last_write_time(place, absent) > fs::last_write_time(elf.path, absent)};
  }
  return entry->second;
}

}  // namespace opstamp::code
