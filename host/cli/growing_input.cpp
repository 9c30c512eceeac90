#include "host/cli/growing_input.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <list>
#include <thread>
#include <utility>

#include "host/base/error.hpp"
#include "host/cli/interrupts.hpp"

namespace opstamp::cli {
namespace fs = std::filesystem;

bool GrowingInput::is_pipe(const fs::path& path) {
  std::error_code absent;
  return path == "-" || fs::is_other(path, absent);
}

// Opening a FIFO would otherwise wait for its writer.
GrowingInput::GrowingInput(const fs::path& path)
    : path_(path),
      is_pipe_(is_pipe(path)),
      descriptor_(path == "-" ? ::dup(STDIN_FILENO)
                              : ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) {
  if (descriptor_ < 0) throw Error(fmt::format("{}: cannot read: {}", name_of(path), std::strerror(errno)));
}

GrowingInput::~GrowingInput() { ::close(descriptor_); }

std::optional<size_t> GrowingInput::read(std::span<char> into, std::chrono::milliseconds patience) {
  pollfd waiting{descriptor_, POLLIN, 0};
  if (is_pipe_ && ::poll(&waiting, 1, static_cast<int>(patience.count())) <= 0) return 0;
  const ssize_t count = ::read(descriptor_, into.data(), into.size());
  if (count > 0) return count;
  if (count < 0 && (errno == EAGAIN || errno == EINTR)) return 0;
  // A terminal whose other side has closed gives an error in place of an end.
  if (count < 0 && !(is_pipe_ && errno == EIO))
    throw Error(fmt::format("{}: cannot read: {}", name_of(path_), std::strerror(errno)));
  if (is_pipe_) return std::nullopt;
  if (was_replaced())
    throw Error(path_.string() + ": it was started again, as by another run; run `opstamp watch` again");
  std::this_thread::sleep_for(patience);
  return 0;
}

// A file that was only renamed, as at a run's end, does not count as replaced.
bool GrowingInput::was_replaced() const {
  struct stat own {};
  struct stat named {};
  if (::fstat(descriptor_, &own) != 0) return false;
  return own.st_size < ::lseek(descriptor_, 0, SEEK_CUR) ||
         (::stat(path_.c_str(), &named) == 0 && named.st_ino != own.st_ino);
}

// A descriptor's link has the permissions that it was opened with.
bool GrowingInput::has_writer() const {
  std::error_code gone;
  for (fs::directory_iterator process("/proc", gone); process != fs::directory_iterator();
       process.increment(gone)) {
    if (is_same_file(process->path(), "/proc/self") || process->path().filename() == "thread-self") continue;
    for (fs::directory_iterator open(process->path() / "fd", gone); open != fs::directory_iterator();
         open.increment(gone)) {
      const bool writes =
          (open->symlink_status(gone).permissions() & fs::perms::owner_write) != fs::perms::none;
      if (writes && is_same_file(open->path(), path_)) return true;
    }
  }
  return false;
}

SpooledInputs::SpooledInputs(std::span<const fs::path> paths) {
  struct Copy {
    Copy(const fs::path& path, const fs::path& file) : from(path), to(File::create(file)) {}
    GrowingInput from;
    File to;
  };
  std::list<Copy> copies;
  if (std::ranges::count(paths, "-") > 1) throw Error("standard input can be given only once");
  for (const fs::path& path : paths) {
    RawInput& input = all_.emplace_back(RawInput{path, GrowingInput::name_of(path)});
    if (!GrowingInput::is_pipe(path)) continue;
    if (!folder_) folder_.emplace();
    input.file = *folder_ / std::to_string(all_.size());
    copies.emplace_back(path, input.file);
  }
  if (copies.empty()) return;
  catch_interrupts();
  std::string block(64 << 10, '\0');
  for (bool is_idle = false; !copies.empty() && !(interrupted() && is_idle);) {
    const std::chrono::milliseconds patience(std::exchange(is_idle, true) ? 10 : 0);
    copies.remove_if([&](Copy& copy) {
      const std::optional<size_t> count = copy.from.read(block, patience);
      is_idle = is_idle && (count.value_or(0) == 0 || interrupted());
      count ? copy.to.write({block.data(), *count}) : copy.to.close();
      return !count;
    });
  }
  stop_catching_interrupts();
}

}  // namespace opstamp::cli
