// Launches programs on devices, and records the run in a capture.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <vector>

#include "host/runtime/dispatcher.hpp"

namespace opstamp {

struct SessionOptions {
  DispatchOptions dispatch;
  bool audit = false;
  std::optional<uint32_t> max_kernel_bytes;
  std::vector<Injection> injections;
};

// What a program must suit.
struct Setup {
  Chip chip;
  uint32_t devices = 1;
  ProfilerOptions profiler;
  bool has_profiler = true;
  std::optional<uint32_t> max_kernel_bytes;
};

class Session {
 public:
  // Boots the devices, which must be alike, and only then calls `open_capture`. Firmware without the
  // profiler gives a run that is timed by the retire trace. Throws Error.
  Session(std::vector<std::unique_ptr<Device>> devices, Firmware firmware, SessionOptions options,
          const std::function<ByteSink()>& open_capture);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  // Calls finish(), if nothing has failed.
  ~Session();

  // Runs the program on every device, and flushes its markers to the capture. After any outcome but
  // kDone, the devices are halted, and further launches only return that outcome.
  // Throws Error if the program does not suit the devices, or the capture cannot be written.
  Outcome launch(const Program& program, const std::function<void(uint32_t serial)>& on_done = {});
  // Waits for every launch so far.
  Outcome synchronise() { return outcome_; }
  // Calls `work` once the devices are idle, and records it as an op.
  void run_on_host(OpId op_id, const std::string& name, OpDetails details, const std::function<void()>& work);
  void record(const ResultCheck& check) { capture_.write(check); }
  void record(const GraphEvent& event) {
    if (is_open_) capture_.write(event);
  }
  void signpost(const std::string& name);
  void finish();

  Outcome outcome() const { return outcome_; }
  uint32_t launches() const { return serial_; }
  Setup setup() const;
  Device& device(size_t index) { return *devices_.at(index); }

 private:
  uint32_t image_of(const std::shared_ptr<const Kernel>& kernel);
  Launch describe(const Program& program);
  uint64_t host_ns();

  Firmware firmware_;
  SessionOptions options_;
  L1Layout layout_;
  ByteSink sink_;
  CaptureWriter capture_;
  std::vector<std::unique_ptr<Witness>> witnesses_;
  std::vector<std::unique_ptr<Device>> devices_;
  std::vector<std::unique_ptr<Dispatcher>> dispatchers_;
  std::map<std::shared_ptr<const Kernel>, uint32_t> images_;
  uint32_t serial_ = 0;
  Outcome outcome_ = Outcome::kDone;
  bool is_open_ = true;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint64_t last_host_ns_ = 0;
};

}  // namespace opstamp
