#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <functional>
#include <string>

namespace opstamp::cli {

// Shows on standard error that long work is under way: one line that changes on a terminal, and a line
// now and then in a log. Short work shows nothing.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress() {
    if (is_terminal_ && is_shown_) std::fputs("\r\033[K", stderr);
  }

  // `describe` is called only when a line is due.
  template <typename Describe>
  void update(Describe describe) {
    const auto now = Clock::now();
    if (now < next_) return;
    next_ = now + std::chrono::milliseconds(is_terminal_ ? 200 : 5000);
    is_shown_ = true;
    std::fprintf(stderr, is_terminal_ ? "\r%s\033[K" : "%s\n", std::string(describe()).c_str());
  }

  // For InputOptions::on_progress.
  std::function<void(double)> of_reading() {
    return [this](double fraction) {
      update([&] { return "reading: " + std::to_string(static_cast<int>(100 * fraction)) + "%"; });
    };
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_ = ::isatty(STDERR_FILENO) != 0;
  bool is_shown_ = false;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
};

}  // namespace opstamp::cli
