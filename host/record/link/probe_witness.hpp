// Finds a hart's markers in its retirements, by the probes in its ELF file. It never reads the buffers.
#pragma once

#include <bitset>
#include <map>
#include <unordered_map>

#include "host/capture/frames/frame_recorder.hpp"

namespace opstamp::link {

class ProbeWitness {
 public:
  // Throws Error if the firmware has no probes.
  ProbeWitness(FrameRecorder& frames, uint32_t hart, const FirmwareFile& firmware);

  // For every instruction. Returns whether it may be a probe, and so needs retire() too.
  bool sees(uint64_t pc) {
    last_pc_ = pc;
    return filter_[pc / 2 % kFilterBits];
  }
  // `value` is what the instruction stored, if the testbench says.
  void retire(uint64_t pc, uint64_t cycle, std::optional<uint32_t> value);
  // Writes the markers whose values have yet to be stored, without those.
  void flush();
  // Writes the counts. The sum zones past `sum_slots` are not recorded.
  void finish(uint32_t sum_slots, uint64_t last_cycle);

  bool has_started() const { return has_started_; }
  uint64_t last_pc() const { return last_pc_; }

 private:
  static constexpr size_t kFilterBits = 1 << 16;

  struct Probe {
    uint32_t kind = 0;
    uint32_t site = 0;
  };
  struct Pass {
    std::optional<uint32_t> site;  // none if it is not being recorded
    uint64_t cycle = 0;
  };
  struct Sum {
    uint64_t count = 0;
    uint64_t cycles = 0;
  };

  void add_marker(Witnessed::Type type, const Probe& probe, uint64_t cycle, bool awaits_value);
  void add_value(const Probe& probe, uint32_t value);
  void end_pass(uint64_t cycle);

  FrameRecorder& frames_;
  uint32_t hart_;
  std::bitset<kFilterBits> filter_;
  std::unordered_map<uint32_t, Probe> probes_;  // by the low word of their addresses
  std::vector<Witnessed> awaiting_values_;      // a handler's is after the one that it interrupted
  std::vector<Pass> passes_;
  std::map<uint32_t, Sum> sums_;
  uint32_t unit_high_ = 0;  // these two are of the stamp unit's next value
  std::optional<uint32_t> unit_low_;
  uint64_t last_pc_ = 0;
  uint64_t markers_ = 0;
  uint64_t paused_markers_ = 0;  // that are about to be stamped
  uint64_t paused_passes_ = 0;
  bool has_started_ = false;
  bool knows_sums_ = true;
};

}  // namespace opstamp::link
