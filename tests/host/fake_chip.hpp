// One RISC that runs the real profiler in this process, and a host that drains it. Each time that the
// profiler calls its port, the clock moves, and the host may take a step or halt it.
#pragma once

#include <opstamp/profiler.h>

#include <functional>
#include <random>

#include "host/capture/codec.hpp"
#include "host/capture/page_batcher.hpp"
#include "host/record/runtime/ring_reader.hpp"

namespace opstamp::test {

class FakeChip {
 public:
  struct Options {
    uint32_t pages = 4;
    OnFull on_full = OnFull::kStall;
    uint32_t calls_per_host_step = 0;  // on average; 0 for a host that reads only when it must
    uint64_t start_cycle = 0;
    uint64_t halt_at_call = UINT64_MAX;
    uint32_t seed = 1;
  };

  // Only one may exist at a time.
  explicit FakeChip(const Options& options);
  FakeChip(const FakeChip&) = delete;
  FakeChip& operator=(const FakeChip&) = delete;
  ~FakeChip();

  // The op id is the serial. The kernel's zones and events are named by one letter; its sum zone is "sum".
  void launch(uint32_t serial, const std::function<void()>& kernel);
  std::vector<Record> finish();

  // After a halt the kernel runs on to its end, unseen.
  bool is_halted() const { return is_halted_; }
  uint64_t last_sample() const { return last_sample_; }
  uint64_t calls() const { return calls_; }

 private:
  friend struct FakePort;

  void tick();
  void host_step();
  void drain(RingReader::When when);
  void copy(const RingReader::Read& read) const;
  void keep(std::vector<PageWords> pages);
  void end_launch(Outcome outcome);

  Options options_;
  std::mt19937 random_;
  uint64_t cycle_;
  uint64_t last_sample_ = 0;
  uint64_t calls_ = 0;
  bool is_halted_ = false;
  LaunchEnd end_;

  std::vector<uint64_t> memory_;
  opstamp_ring ring_{};
  opstamp_stream stream_{};
  opstamp_place cursor_{};
  opstamp_sum sum_{};

  RingReader reader_;
  PageBatcher batcher_{{}};
  std::vector<std::function<void()>> host_steps_;  // what is left of the poll in progress, last first
  std::vector<Record> records_;
};

}  // namespace opstamp::test
