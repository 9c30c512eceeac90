// Replaces a set of files in a folder, all together or not at all, and never a file of the user's.
#pragma once

#include <filesystem>
#include <span>
#include <string_view>
#include <vector>

namespace opstamp {

struct FolderKind {
  std::string_view name;
  std::vector<std::string_view> files;  // all that it may have, from the folder down
  // Whether opstamp wrote a file that no manifest vouches for. Null if it cannot have.
  bool (*recognises)(const std::filesystem::path& folder, std::string_view file, bool has_manifest) = nullptr;
};

class StagedFolder {
 public:
  // Creates the folder if need be, and locks it. Throws Error if another command is writing to it, or if one
  // of the kind's files is among `inputs` or is not opstamp's.
  StagedFolder(std::filesystem::path folder, FolderKind kind, std::span<const std::filesystem::path> inputs);
  StagedFolder(const StagedFolder&) = delete;
  StagedFolder& operator=(const StagedFolder&) = delete;
  ~StagedFolder();

  const std::filesystem::path& path() const { return folder_; }
  bool has_files() const { return !present_files().empty(); }
  // Where to write the new files.
  const std::filesystem::path& stage();
  // commit() leaves this file as it is.
  void keep(std::string_view file) { kept_.push_back(file); }

  // Puts the new files in place of the old ones, and returns their paths. If it throws Error, the folder is
  // as it was. Without a manifest, the kind must recognise each new file.
  std::vector<std::filesystem::path> commit(bool writes_manifest = true);

 private:
  void lock();
  void release();
  std::vector<std::string_view> present_files() const;
  void refuse_foreign_files() const;
  void exchange(std::span<const std::string_view> old_files, std::span<const std::string_view> new_files);

  std::filesystem::path folder_;
  std::filesystem::path stage_;
  FolderKind kind_;
  std::vector<std::filesystem::path> created_;  // folders, from the innermost
  std::vector<std::string_view> kept_;
  int lock_ = -1;
  bool has_stage_ = false;
};

}  // namespace opstamp
