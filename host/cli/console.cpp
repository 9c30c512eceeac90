#include "host/cli/console.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "host/base/error.hpp"
#include "host/base/unicode.hpp"

namespace opstamp::cli {
namespace {

bool is_standard_output(const std::filesystem::path& path) {
  struct stat file {};
  struct stat output {};
  return ::stat(path.c_str(), &file) == 0 && ::fstat(STDOUT_FILENO, &output) == 0 && !S_ISCHR(file.st_mode) &&
         file.st_dev == output.st_dev && file.st_ino == output.st_ino;
}

}  // namespace

// They are opened for reading, so that a write still fails.
void hold_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(descriptor, F_GETFD) < 0 && ::open("/dev/null", O_RDONLY) != descriptor)
      throw Error("a standard descriptor is closed, and /dev/null cannot be opened in its place");
  }
}

// A network file system may report a failed write only when some descriptor of the file is closed.
void print_result(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0 ||
      ::close(::dup(STDOUT_FILENO)) != 0)
    throw Error(std::string("cannot write to standard output: ") + std::strerror(errno));
}

void print_summary(std::string_view text, const std::filesystem::path& output) {
  if (is_standard_output(output)) return print_note(text);
  if ((::fcntl(STDOUT_FILENO, F_GETFL) & O_ACCMODE) != O_RDONLY) print_result(text);
}

void print_note(std::string_view text) {
  std::string lines;
  for (size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1))
    lines += printable(text.substr(0, end)) + '\n';
  std::fputs((lines + printable(text)).c_str(), stderr);
}

std::optional<size_t> terminal_columns() {
  constexpr size_t kUsualColumns = 80;
  winsize window{};
  if (::ioctl(STDOUT_FILENO, TIOCGWINSZ, &window) != 0) return std::nullopt;
  return window.ws_col > 0 ? window.ws_col : kUsualColumns;
}

std::string list_of_written(std::span<const std::filesystem::path> files) {
  std::string text = "Wrote:\n";
  for (const std::filesystem::path& file : files) text += "  " + printable(file.string()) + '\n';
  return text;
}

}  // namespace opstamp::cli
