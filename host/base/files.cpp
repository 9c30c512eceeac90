#include "host/base/files.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "host/base/error.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

[[noreturn]] void fail(const fs::path& path, std::string_view action) {
  throw Error(fmt::format("{}: cannot {}: {}", path.string(), action, std::strerror(errno)));
}

int create_descriptor(const fs::path& path) {
  return ::open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
}

std::string scratch_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

[[noreturn]] void fail_in_scratch(std::string_view purpose) {
  const std::string cause = std::strerror(errno);
  throw Error(fmt::format("{}: cannot {} there: {}; set TMPDIR to a folder with room", scratch_folder(),
                          purpose, cause));
}

// Repeats pread or pwrite until all the bytes have moved.
void transfer_all(auto call, int descriptor, auto bytes, uint64_t offset, std::string_view purpose) {
  for (size_t done = 0; done < bytes.size();) {
    const ssize_t count =
        call(descriptor, bytes.data() + done, bytes.size() - done, static_cast<off_t>(offset + done));
    if (count == 0) errno = EIO;
    if (count <= 0 && errno != EINTR) fail_in_scratch(purpose);
    if (count > 0) done += count;
  }
}

}  // namespace

File File::open(const fs::path& path) {
  const int descriptor = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) fail(path, "read");
  return {descriptor, path};
}

File File::create(const fs::path& path) {
  const int descriptor = create_descriptor(path);
  if (descriptor < 0) fail(path, "write");
  return {descriptor, path};
}

File::File(File&& other) noexcept
    : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

size_t File::read(std::span<char> into) {
  size_t done = 0;
  while (done < into.size()) {
    const ssize_t count = ::read(descriptor_, into.data() + done, into.size() - done);
    if (count == 0) break;
    if (count < 0 && errno != EINTR) fail(path_, "read");
    if (count > 0) done += count;
  }
  return done;
}

void File::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor_, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) fail(path_, "write");
    if (count > 0) bytes.remove_prefix(count);
  }
}

// An unnamed file leaves nothing behind if the process is killed. Not every file system has them.
int AtomicFile::create_unnamed(const fs::path& path, const fs::path& fallback) {
  const fs::path folder = path.has_parent_path() ? path.parent_path() : ".";
  int descriptor = -1;
  if (::access("/proc/self/fd", F_OK) == 0) {
    descriptor = ::open(folder.c_str(), O_WRONLY | O_TMPFILE | O_CLOEXEC, 0666);
  }
  if (descriptor < 0) descriptor = create_descriptor(fallback);
  if (descriptor < 0) fail(path, "write");
  return descriptor;
}

AtomicFile::AtomicFile(const fs::path& path)
    : temporary_(path.parent_path() / fmt::format(".{}.{}.tmp", path.filename().string(), ::gettid())),
      file_(create_unnamed(path, temporary_), path) {}

AtomicFile::~AtomicFile() { ::unlink(temporary_.c_str()); }

void AtomicFile::write_at(uint64_t offset, std::string_view bytes) {
  const ssize_t count = ::pwrite(file_.descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(offset));
  if (count != static_cast<ssize_t>(bytes.size())) fail(file_.path_, "write");
}

void AtomicFile::commit() {
  const std::string unnamed = fmt::format("/proc/self/fd/{}", file_.descriptor_);
  const bool named =
      ::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, temporary_.c_str(), AT_SYMLINK_FOLLOW) == 0 ||
      ::access(temporary_.c_str(), F_OK) == 0;
  if (!named || ::rename(temporary_.c_str(), file_.path_.c_str()) != 0) fail(file_.path_, "write");
}

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void ScratchFile::write_at(uint64_t offset, std::span<const std::byte> bytes) {
  if (descriptor_ < 0) {
    std::string name = scratch_folder() + "/opstamp-XXXXXX";
    descriptor_ = ::mkostemp(name.data(), O_CLOEXEC);
    if (descriptor_ < 0) fail_in_scratch(purpose_);
    ::unlink(name.c_str());
  }
  transfer_all(::pwrite, descriptor_, bytes, offset, purpose_);
}

void ScratchFile::read_at(uint64_t offset, std::span<std::byte> into) const {
  transfer_all(::pread, descriptor_, into, offset, purpose_);
}

TemporaryFolder::TemporaryFolder(const fs::path& parent) {
  std::error_code ignored;
  fs::create_directories(parent, ignored);
  std::string name = (parent / "opstamp-XXXXXX").string();
  if (::mkdtemp(name.data()) == nullptr) fail(parent, "write in the folder");
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string read_file(const fs::path& path, uint64_t max_bytes) {
  constexpr size_t kStepBytes = 64 << 10;
  File file = File::open(path);
  std::string text;
  for (size_t count = kStepBytes; count == kStepBytes;) {
    const size_t size = text.size();
    text.resize(size + kStepBytes);
    count = file.read(std::span(text).subspan(size));
    text.resize(size + count);
    if (text.size() > max_bytes) {
      throw Error(fmt::format("{}: the file is larger than the limit of {} bytes", path.string(), max_bytes));
    }
  }
  return text;
}

void write_file(const fs::path& path, std::string_view bytes) {
  AtomicFile file(path);
  file.write(bytes);
  file.commit();
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent);
}

void refuse_to_replace(const std::filesystem::path& output,
                       std::initializer_list<std::filesystem::path> inputs) {
  for (const std::filesystem::path& input : inputs) {
    if (is_same_file(input, output))
      throw Error(output.string() + ": this output would replace its own input");
  }
}

void ensure_writable_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error(fmt::format("{}: cannot create the folder: {}", folder.string(), error.message()));
  const fs::path probe = folder / fmt::format(".probe.{}.tmp", ::gettid());
  const int descriptor = create_descriptor(probe);
  if (descriptor < 0) fail(folder, "write in the folder");
  ::close(descriptor);
  ::unlink(probe.c_str());
}

}  // namespace opstamp
