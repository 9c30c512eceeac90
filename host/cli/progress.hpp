#pragma once

#include <unistd.h>

#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <functional>
#include <mutex>
#include <string>
#include <thread>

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
  std::function<void(double)> of_reading(const std::string& label = "reading") {
    return [this, label](double fraction) { update([&] { return percent_line(label, fraction); }); };
  }

  static std::string percent_line(const std::string& label, double fraction) {
    return label + ": " + std::to_string(static_cast<int>(100 * fraction)) + "%";
  }

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_ = ::isatty(STDERR_FILENO) != 0;
  bool is_shown_ = false;
  Clock::time_point next_ = Clock::now() + std::chrono::seconds(1);
};

// Progress through stages, which a thread of its own shows, so that it goes on after the input has been read.
class StagedProgress {
 public:
  StagedProgress() : thread_([this] { show(); }) {}
  StagedProgress(const StagedProgress&) = delete;
  StagedProgress& operator=(const StagedProgress&) = delete;
  ~StagedProgress() {
    set(nullptr, 0);
    is_over_.notify_one();
    thread_.join();
  }

  // For InputOptions::on_progress.
  std::function<void(double)> of(const char* stage) {
    set(stage, 0);
    return [this, stage](double fraction) { set(stage, fraction); };
  }

 private:
  void set(const char* stage, double fraction) {
    const std::lock_guard lock(mutex_);
    stage_ = stage;
    fraction_ = fraction;
  }

  void show() {
    Progress progress;
    const auto start = std::chrono::steady_clock::now();
    for (std::unique_lock lock(mutex_);
         !is_over_.wait_for(lock, std::chrono::milliseconds(100), [this] { return stage_ == nullptr; });) {
      progress.update([&] {
        const auto seconds =
            std::chrono::duration_cast<std::chrono::seconds>(std::chrono::steady_clock::now() - start);
        return fraction_ < 1 ? Progress::percent_line(stage_, fraction_)
                             : "writing the outputs: " + std::to_string(seconds.count()) + " s so far";
      });
    }
  }

  std::mutex mutex_;
  std::condition_variable is_over_;
  const char* stage_ = "reading";  // null at the end
  double fraction_ = 0;
  std::thread thread_;
};

}  // namespace opstamp::cli
