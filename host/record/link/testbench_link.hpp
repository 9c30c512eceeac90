// What <opstamp/link.h> does, with exceptions in place of its return values.
#pragma once

#include <chrono>
#include <deque>

#include "host/capture/code/hart_recorder.hpp"
#include "host/record/link/linked_hart.hpp"
#include "host/record/link/probe_witness.hpp"

namespace opstamp::link {

class TestbenchLink {
 public:
  explicit TestbenchLink(const std::filesystem::path& capture);

  void set(std::string_view key, std::string_view value);
  void add_hart(uint32_t hart, const std::string& elf_path, const HartMemory& memory);
  uint32_t expect(uint32_t op_id, const std::string& name, uint64_t harts);

  // The test that each cycle pays for.
  bool is_due(uint64_t cycle) {
    last_cycle_ = cycle;
    return cycle - last_poll_cycle_ >= cycles_to_poll_;
  }
  void poll(uint64_t cycle);
  void retire(uint32_t hart, uint64_t pc, uint64_t cycle, std::optional<uint32_t> value);

  void finish();
  // After a failure. It throws nothing, and leaves no hart waiting.
  void give_up(const std::string& cause);
  void flush();

 private:
  struct Added {
    size_t image = 0;
    HartMemory memory;
  };

  struct Retiring {
    std::optional<ProbeWitness> witness;
    std::optional<code::HartRecorder> recorder;
    uint64_t last_cycle = 0;
    uint64_t early_retirements = 0;
  };

  Retiring& start_retiring(uint32_t hart);
  void finish_hotspots();
  void refuse_once_started(std::string_view call) const;
  FrameRecorder& started();

  CaptureWriter capture_;
  FrameInfo info_{FrameSource::kLink, true};
  std::optional<OnFull> on_full_;
  uint32_t poll_cycles_ = 512;
  std::deque<ElfFile> elves_;
  std::vector<FirmwareFile> images_;
  std::map<uint32_t, Added> added_;
  std::vector<Launch> early_launches_;
  std::optional<FrameRecorder> frames_;
  std::map<uint32_t, LinkedHart> harts_;
  bool has_markers_ = true;
  bool explains_ = true;
  std::map<size_t, code::Program> programs_;  // by image
  code::CodeWriter code_writer_{capture_, false};
  std::array<std::unique_ptr<Retiring>, kMaxHarts> retiring_;
  uint32_t serials_ = 0;
  uint64_t cycles_to_poll_ = 0;  // so that the first tick polls
  uint64_t last_cycle_ = 0;
  uint64_t last_poll_cycle_ = 0;
  uint64_t last_flush_cycle_ = 0;
  std::chrono::steady_clock::time_point last_flush_time_;
};

}  // namespace opstamp::link
