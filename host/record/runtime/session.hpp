// Launches programs on devices, and records the run in a capture.
#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <vector>

#include "host/record/runtime/device_driver.hpp"

namespace opstamp {

class ExplainedCode;

struct SessionOptions {
  DispatchOptions dispatch;
  bool audit = false;
  std::optional<uint32_t> max_kernel_bytes;
  std::vector<Injection> injections;
  bool explains = false;  // it records cycles by instruction and cause
};

// What a program must suit.
struct Setup {
  Chip chip;
  uint32_t devices = 1;
  ProfilerOptions profiler;
  bool has_profiler = true;
  std::optional<uint32_t> max_kernel_bytes;
};

// Once outcome() is anything but kDone, the devices are halted, and launches do nothing.
class Session {
 public:
  // Called, from within some later call, when every device has finished the launch.
  using OnDone = std::function<void(uint32_t serial)>;

  // Boots the devices, which must be alike, and only then calls `open_capture`. Firmware without the
  // profiler gives a run that is timed by the retire trace. Throws Error.
  Session(std::vector<std::unique_ptr<Device>> devices, Firmware firmware, SessionOptions options,
          const std::function<ByteSink()>& open_capture);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  // Calls finish(), if nothing has failed.
  ~Session();

  // Sends the program to every device. Slow dispatch also waits for it. Throws Error if it does not suit
  // the devices, or the capture cannot be written.
  Outcome launch(const Program& program, const OnDone& on_done = {});
  // Waits for every launch so far.
  Outcome synchronise();

  // Keeps the programs, with their op ids, and runs nothing. Returns the trace's id, from 1.
  uint32_t record_trace(const std::vector<Program>& programs);
  // Each of the trace's programs is a launch. `l1_limit` is where tensors now start.
  Outcome replay(uint32_t trace_id, const std::vector<OnDone>& on_done = {}, uint32_t l1_limit = kL1End);

  // Calls `work` once the devices are idle, and records it as an op.
  void run_on_host(OpId op_id, const std::string& name, OpDetails details, const std::function<void()>& work);
  void record(const ResultCheck& check) { capture_.write(check); }
  void record(const GraphEvent& event) {
    if (is_open_) capture_.write(event);
  }
  void signpost(const std::string& name);
  // No program may use L1 from this address up any more.
  void release_l1(uint32_t address);
  void finish();

  Outcome outcome() const { return outcome_; }
  uint32_t launches() const { return serial_; }
  uint32_t finished_launches() const { return serial_ - unfinished_.size(); }
  Setup setup() const;
  Device& device(size_t index) { return *devices_.at(index); }

 private:
  struct Unfinished {
    OnDone on_done;
    std::vector<uint64_t> start_ns;  // for each device
    size_t devices_left = 0;
  };

  struct Trace {
    std::vector<Program> programs;
    uint32_t replays = 0;
  };

  void check(const Program& program) const;
  uint32_t image_of(const std::shared_ptr<const Kernel>& kernel);
  LaunchOrder order_for(const Program& program);
  bool may_launch(size_t count);
  void send(std::vector<LaunchOrder> orders, const std::vector<OnDone>& on_done);
  void catch_up(DeviceDriver& driver);
  void run_until(size_t launches_left);
  void stop_all(Outcome cause);
  void on_end(LaunchEnd end);
  uint64_t wall_ns();
  uint64_t shared_ns() const;

  Firmware firmware_;
  SessionOptions options_;
  L1Layout layout_;
  ByteSink sink_;
  CaptureWriter capture_;
  std::vector<std::unique_ptr<Witness>> witnesses_;
  std::unique_ptr<ExplainedCode> explained_;
  std::vector<std::unique_ptr<Explainer>> explainers_;
  std::vector<std::unique_ptr<Device>> devices_;
  std::vector<std::unique_ptr<DeviceDriver>> drivers_;
  std::map<std::shared_ptr<const Kernel>, uint32_t> images_;
  std::set<uint64_t> program_hashes_;
  std::map<uint32_t, Unfinished> unfinished_;  // by serial
  std::vector<Trace> traces_;
  uint32_t serial_ = 0;
  uint32_t stopped_serial_ = 0;  // the latest launch that was stopped while it ran
  OpId previous_op_id_ = OpId::kUntagged;
  Outcome outcome_ = Outcome::kDone;
  bool is_open_ = true;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  uint64_t last_wall_ns_ = 0;
};

}  // namespace opstamp
