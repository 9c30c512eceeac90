// A hidden file in an output folder that lists the files that opstamp wrote there. docs/formats.md.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace opstamp {

// Where a command writes its files before they take their places.
inline constexpr std::string_view kNewFilesName = ".opstamp-new";
// It exists only while a folder's files are being exchanged, and holds the old ones.
inline constexpr std::string_view kOldFilesName = ".opstamp-old";

// Throws Error if that is so.
void refuse_mixed_folder(const std::filesystem::path& folder);

class Manifest {
 public:
  // Each kind of output has its own, so that a folder may hold a profile and its tables.
  static std::string name_for(std::string_view kind) { return ".opstamp-" + std::string(kind); }
  // Nothing if the folder has none.
  static std::optional<Manifest> read(const std::filesystem::path& folder, std::string_view kind);

  void add(std::string_view name, const std::filesystem::path& file);
  std::string text() const;

  // Whether the file is listed, and still as it was written.
  bool vouches_for(const std::filesystem::path& folder, std::string_view name) const;

 private:
  std::map<std::string, std::string, std::less<>> fingerprints_;
};

}  // namespace opstamp
