// Rebuilds every marker from the retire trace alone. It never sees a page, and shares no code with
// the decoder: its times are the harness's own count of cycles.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <vector>

#include "host/base/elf_file.hpp"
#include "host/record/runtime/device.hpp"

namespace opstamp {

// The probes of one ELF file, by instruction address.
class ProbeTable {
 public:
  struct Probe {
    uint32_t kind = 0;
    uint32_t site = 0;
  };

  ProbeTable(const ElfFile& elf, uint32_t base);

  const Probe* at(uint32_t pc) const {
    const size_t index = (pc - base_) / 4;
    return index < probes_.size() && probes_[index].kind != 0 ? &probes_[index] : nullptr;
  }

 private:
  uint32_t base_;
  std::vector<Probe> probes_;
};

// Watches one device.
class Witness final : public RetireObserver {
 public:
  Witness(uint16_t device, const Chip& chip, const ElfFile& firmware);

  void add_image(uint32_t id, const ElfFile& kernel);
  void retired(CoreCoord core, Risc risc, const Retired& instruction) override;
  void stamped(CoreCoord core, Risc risc, uint64_t cycle) override;
  void stalled(CoreCoord core, Risc risc, uint64_t cycle) override;

  size_t waiting_markers(CoreCoord core, Risc risc) { return state_of(core, risc).markers.size(); }
  // These two return what has been seen since the last call.
  std::vector<Witnessed> take_markers(CoreCoord core, Risc risc);
  std::vector<TracedRun> take_runs(uint32_t serial);

 private:
  struct Started {
    uint32_t site = 0;
    uint64_t cycle = 0;
  };

  // A store that the stamp unit has taken, and that has yet to retire.
  struct Taken {
    uint64_t cycle = 0;
    std::optional<uint64_t> stall_cycle;
  };

  struct State {
    RiscAddress where;
    const ProbeTable* kernel = nullptr;
    OpId op_id = OpId::kUntagged;
    uint32_t image = 0;
    uint32_t page_flags = 0;
    uint64_t close_cycle = 0;
    uint32_t value_low = 0;
    uint32_t value_high = 0;
    uint32_t total_site = 0;
    std::vector<uint32_t> zones;
    std::vector<Started> started_sums;
    std::map<uint32_t, Witnessed> sums;
    std::vector<Witnessed> markers;
    std::vector<TracedRun> runs;
    std::vector<Taken> taken;
    std::optional<uint64_t> stall_cycle;
    bool is_in_launch = false;

    Witnessed& see(Witnessed::Type type, uint64_t cycle, uint32_t site = 0);
    void on_marker(const ProbeTable::Probe& probe, const Retired& instruction);
    void begin_launch(uint64_t cycle);
    void on_stamp(const ProbeTable::Probe& probe, Retired instruction);
    void on_page(uint32_t kind, const Retired& instruction);
    void on_sum(const ProbeTable::Probe& probe, const Retired& instruction);
    void on_bare(uint32_t kind, const Retired& instruction);
  };

  void use_image(State& state, uint32_t image) const;
  State& state_of(CoreCoord core, Risc risc) {
    return states_[index_of(core, chip_) * kRiscs.size() + index_of(risc)];
  }

  Chip chip_;
  ProbeTable firmware_;
  std::map<uint32_t, ProbeTable> kernels_;
  std::vector<State> states_;
};

}  // namespace opstamp
