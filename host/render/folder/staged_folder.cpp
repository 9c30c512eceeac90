#include "host/render/folder/staged_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/manifest.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

// A dangling link counts.
bool is_there(const fs::path& path) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(path, absent));
}

// Ctrl-C waits until the files have been exchanged.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

StagedFolder::StagedFolder(fs::path folder, FolderKind kind, std::span<const fs::path> inputs)
    : folder_(std::move(folder)), stage_(folder_ / kNewFilesName), kind_(std::move(kind)) {
  for (const std::string_view file : kind_.files) {
    for (const fs::path& input : inputs) {
      if (is_same_file(input, folder_ / file))
        throw Error(input.string() + ": the outputs would replace this input; choose another folder with -o");
    }
  }
  for (fs::path part = folder_; !part.empty() && !is_there(part); part = part.parent_path())
    created_.push_back(part);
  try {
    ensure_writable_folder(folder_);
    lock();
    refuse_foreign_files();
  } catch (const Error&) {
    release();
    throw;
  }
}

StagedFolder::~StagedFolder() { release(); }

// The lock goes with the process, so a killed command leaves none. Some network file systems have no locks.
void StagedFolder::lock() {
  lock_ = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (lock_ < 0 || ::flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return;
  created_.clear();
  throw Error(folder_.string() +
              ": another opstamp command is writing to this folder; wait for it, or choose another with -o");
}

void StagedFolder::release() {
  std::error_code ignored;
  if (has_stage_) fs::remove_all(stage_, ignored);
  // A mistake in the input leaves no empty folder behind.
  for (size_t i = 0; !has_stage_ && i < created_.size(); ++i) ::rmdir(created_[i].c_str());
  if (lock_ >= 0) ::close(lock_);
}

std::vector<std::string_view> StagedFolder::present_files() const {
  std::vector<std::string_view> files = kind_.files;
  std::erase_if(files, [&](std::string_view file) {
    return std::ranges::count(kept_, file) != 0 || !is_there(folder_ / file);
  });
  return files;
}

void StagedFolder::refuse_foreign_files() const {
  const auto refuse = [](const fs::path& path) {
    throw Error(
        path.string() +
        ": this is in the way, and opstamp did not write it, or it was changed since; move it, or choose "
        "another folder with -o");
  };
  for (const fs::path file : kind_.files) {
    const fs::path inner = folder_ / file.parent_path();
    if (file.has_parent_path() && is_there(inner) && !fs::is_directory(fs::symlink_status(inner)))
      refuse(inner);
  }
  const std::optional<Manifest> manifest = Manifest::read(folder_, kind_.name);
  // A command that was killed in its exchange had checked them, and has left some of each set.
  const bool is_mixed = is_there(folder_ / kOldFilesName / Manifest::name_for(kind_.name).append("-mixed"));
  for (const std::string_view file : present_files()) {
    if (!fs::is_regular_file(fs::symlink_status(folder_ / file))) refuse(folder_ / file);
    if (is_mixed || (manifest && manifest->vouches_for(folder_, file))) continue;
    if (kind_.recognises == nullptr || !kind_.recognises(folder_, file, manifest.has_value()))
      refuse(folder_ / file);
  }
}

const fs::path& StagedFolder::stage() {
  if (std::exchange(has_stage_, true)) return stage_;
  // What a killed command left.
  std::error_code ignored;
  fs::remove_all(stage_, ignored);
  for (const fs::path file : kind_.files) ensure_folder((stage_ / file).parent_path());
  return stage_;
}

std::vector<fs::path> StagedFolder::commit(bool writes_manifest) {
  std::vector<std::string_view> new_files = kind_.files;
  std::erase_if(new_files, [&](std::string_view file) { return !is_there(stage() / file); });
  Manifest manifest;
  std::vector<fs::path> paths;
  for (const std::string_view file : new_files) {
    manifest.add(file, stage_ / file);
    paths.push_back(folder_ / file);
  }
  for (const std::string_view file : kept_) {
    if (writes_manifest) manifest.add(file, folder_ / file);
  }
  const std::string manifest_name = Manifest::name_for(kind_.name);
  if (writes_manifest) write_file(stage_ / new_files.emplace_back(manifest_name), manifest.text());

  refuse_foreign_files();
  std::vector<std::string_view> old_files = present_files();
  // With nothing to lose, the files are left for the system to write when it likes.
  if (!old_files.empty()) {
    for (const std::string_view file : new_files) File::open(stage_ / file).sync();
  }
  if (is_there(folder_ / manifest_name)) old_files.push_back(manifest_name);
  exchange(old_files, new_files);
  return paths;
}

void StagedFolder::exchange(std::span<const std::string_view> old_files,
                            std::span<const std::string_view> new_files) {
  const HeldSignals held;
  const fs::path old = folder_ / kOldFilesName;
  const bool was_mixed = is_there(old);
  std::vector<std::pair<fs::path, fs::path>> moves;
  const auto move = [&](const fs::path& from, const fs::path& to, std::string_view file) {
    ensure_folder((to / file).parent_path());
    std::error_code error;
    fs::rename(from / file, to / file, error);
    if (error)
      throw Error(fmt::format("{}: cannot replace it: {}", (folder_ / file).string(), error.message()));
    moves.emplace_back(from / file, to / file);
  };
  std::error_code error;
  try {
    ensure_folder(old);
    File::create(old / Manifest::name_for(kind_.name).append("-mixed"));
    for (const std::string_view file : old_files) move(folder_, old, file);
    for (const std::string_view file : new_files) move(stage_, folder_, file);
    for (const std::string_view file : old_files.empty() ? old_files : new_files)
      File::open((folder_ / file).parent_path()).sync();
  } catch (const Error&) {
    for (; !moves.empty() && !error; moves.pop_back())
      fs::rename(moves.back().second, moves.back().first, error);
    if (!error && !was_mixed) fs::remove_all(old, error);
    throw;
  }
  // Moving them away is quicker than removing them, and ends the exchange.
  fs::rename(old, stage_ / kOldFilesName, error);
  for (const fs::path file : old_files) {
    if (file.has_parent_path()) ::rmdir((folder_ / file.parent_path()).c_str());
  }
}

}  // namespace opstamp
