// Files whose every failure is an Error that names the path and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

namespace opstamp {

class File {
 public:
  static File open(const std::filesystem::path& path);
  static File create(const std::filesystem::path& path);

  File(File&& other) noexcept;
  File& operator=(File&&) = delete;
  ~File();

  // Fills `into` unless the file ends first. Returns the bytes read.
  size_t read(std::span<char> into);
  void write(std::string_view bytes);
  // Some file systems report a failed write only at one of these.
  void sync();
  void check_written();
  void close();

 private:
  friend class AtomicFile;
  File(int descriptor, std::filesystem::path path) : descriptor_(descriptor), path_(std::move(path)) {}

  int descriptor_;
  std::filesystem::path path_;
};

// Appears at `path` whole, on commit(), or not at all. A link stays, and its target is replaced. A FIFO or a
// device is written to, on commit().
class AtomicFile {
 public:
  explicit AtomicFile(const std::filesystem::path& path);
  ~AtomicFile();

  void write(std::string_view bytes) { file_.write(bytes); }
  // Over bytes that are already written.
  void write_at(uint64_t offset, std::string_view bytes);
  void commit();

 private:
  int create_unnamed(const std::filesystem::path& path) const;
  void copy_to_stream();

  std::filesystem::path target_;  // behind any links; empty for a stream
  std::filesystem::path temporary_;
  File file_;
};

// For data that outgrows memory. It is made in the temporary folder at the first write, and has no name, so
// nothing is left behind.
class ScratchFile {
 public:
  // `purpose` completes "cannot ... there" in an error.
  explicit ScratchFile(std::string_view purpose) : purpose_(purpose) {}
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  void write_at(uint64_t offset, std::span<const std::byte> bytes);
  void read_at(uint64_t offset, std::span<std::byte> into) const;

 private:
  std::string purpose_;
  int descriptor_ = -1;
};

// A new folder inside `parent`, which is created if need be. It goes with all that it holds.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path, uint64_t max_bytes);
void write_file(const std::filesystem::path& path, std::string_view bytes);

// False if either does not exist.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

// Also true if they would be one file, once it is made.
bool is_same_place(const std::filesystem::path& one, const std::filesystem::path& other);

// A FIFO, a device, or an open descriptor such as /dev/stdout: what can be written to, but not replaced.
bool is_stream(const std::filesystem::path& path);

// Throws Error if `output` is one of `inputs`.
void refuse_to_replace(const std::filesystem::path& output,
                       std::initializer_list<std::filesystem::path> inputs);

void ensure_folder(const std::filesystem::path& folder);
// Creates the folder if need be, and proves that a file can be made in it.
void ensure_writable_folder(const std::filesystem::path& folder);

}  // namespace opstamp
