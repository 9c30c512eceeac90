#include "host/record/link/probe_witness.hpp"

#include <opstamp/sections.h>

#include <utility>

#include "host/base/elf_symbols.hpp"
#include "host/base/error.hpp"

namespace opstamp::link {

ProbeWitness::ProbeWitness(FrameRecorder& frames, uint32_t hart, const FirmwareFile& firmware)
    : frames_(frames), hart_(hart) {
  for (const auto& [pc, kind, site] : probes_of(firmware.elf)) {
    probes_[pc] = {kind, site};
    filter_.set(pc / 2 % kFilterBits);
  }
  if (probes_.empty()) {
    throw Error(firmware.name +
                ": the audit needs its section " OPSTAMP_PROBES_SECTION
                "; build without OPSTAMP_PORT_NO_PROBES, and have the linker script keep the section");
  }
}

void ProbeWitness::add_marker(Witnessed::Type type, const Probe& probe, uint64_t cycle, bool awaits_value) {
  const bool is_paused = paused_markers_ != 0 && type >= Witnessed::kBegin;
  is_paused ? --paused_markers_ : ++markers_;
  // Site 0 is also what a probe has that cannot name its site.
  const Witnessed seen{.cycle = cycle, .type = type, .image = probe.site != 0 ? 1U : 0U, .site = probe.site};
  awaits_value ? awaiting_values_.push_back(seen) : frames_.witness(hart_, seen);
}

void ProbeWitness::add_value(const Probe& probe, uint32_t value) {
  const Witnessed::Type type = probe.kind == OPSTAMP_PROBE_OP_ID ? Witnessed::kKernelBegin : Witnessed::kData;
  if (awaiting_values_.empty() || awaiting_values_.back().type != type) return;
  Witnessed& seen = awaiting_values_.back();
  seen.value |= uint64_t{value} << (probe.kind == OPSTAMP_PROBE_VALUE_HIGH ? 32 : 0);
  if (probe.kind == OPSTAMP_PROBE_VALUE_LOW) return;
  seen.count = 1;
  frames_.witness(hart_, seen);
  awaiting_values_.pop_back();
}

void ProbeWitness::flush() {
  for (const Witnessed& seen : std::exchange(awaiting_values_, {})) frames_.witness(hart_, seen);
}

void ProbeWitness::end_pass(uint64_t cycle) {
  if (passes_.empty()) return;
  if (const Pass& pass = passes_.back(); pass.site) {
    Sum& sum = sums_[*pass.site];
    sum = {sum.count + 1, sum.cycles + cycle - pass.cycle};
  }
  passes_.pop_back();
}

void ProbeWitness::retire(uint64_t pc, uint64_t cycle, std::optional<uint32_t> value) {
  const auto found = probes_.find(static_cast<uint32_t>(pc));
  // Before this, opstamp_start() stamps markers to measure them.
  if (found == probes_.end() || (!has_started_ && found->second.kind != OPSTAMP_PROBE_START)) return;
  const Probe& probe = found->second;
  switch (probe.kind) {
    case OPSTAMP_PROBE_START:
      has_started_ = true;
      markers_ = 0;
      sums_.clear();
      return frames_.witness(hart_, {.cycle = cycle, .type = Witnessed::kStart});
    case OPSTAMP_PROBE_BEGIN: return add_marker(Witnessed::kBegin, probe, cycle, false);
    case OPSTAMP_PROBE_END: return add_marker(Witnessed::kEnd, probe, cycle, false);
    case OPSTAMP_PROBE_EVENT: return add_marker(Witnessed::kEvent, probe, cycle, false);
    case OPSTAMP_PROBE_DATA: return add_marker(Witnessed::kData, probe, cycle, value.has_value());
    case OPSTAMP_PROBE_KERNEL_BEGIN:
      return add_marker(Witnessed::kKernelBegin, probe, cycle, value.has_value());
    case OPSTAMP_PROBE_KERNEL_END: return add_marker(Witnessed::kKernelEnd, probe, cycle, false);
    case OPSTAMP_PROBE_OP_ID:
    case OPSTAMP_PROBE_VALUE_LOW:
    case OPSTAMP_PROBE_VALUE_HIGH: return value ? add_value(probe, *value) : flush();
    case OPSTAMP_PROBE_UNIT_HIGH: unit_high_ = value.value_or(0); return;
    case OPSTAMP_PROBE_UNIT_LOW: unit_low_ = value; return;
    case OPSTAMP_PROBE_UNIT_DATA:
    case OPSTAMP_PROBE_UNIT_WIDE_DATA:
      add_marker(Witnessed::kData, probe, cycle, value.has_value());
      if (!value) return;
      add_value({OPSTAMP_PROBE_VALUE_LOW}, std::exchange(unit_low_, std::nullopt).value_or(*value));
      return add_value({OPSTAMP_PROBE_VALUE_HIGH}, probe.kind == OPSTAMP_PROBE_UNIT_DATA ? 0 : unit_high_);
    case OPSTAMP_PROBE_TOTAL: ++markers_; return;
    case OPSTAMP_PROBE_PAUSED: ++paused_markers_; return;
    case OPSTAMP_PROBE_SUM_PAUSED: ++paused_passes_; return;
    case OPSTAMP_PROBE_SUM_START:
      passes_.push_back({paused_passes_ == 0 ? std::optional(probe.site) : std::nullopt, cycle});
      paused_passes_ -= paused_passes_ == 0 ? 0 : 1;
      return;
    case OPSTAMP_PROBE_SUM_STOP: return end_pass(cycle);
    // Nothing says which task a later store, or a later end of a pass, is of.
    case OPSTAMP_PROBE_SWITCH:
      knows_sums_ = knows_sums_ && passes_.empty() && paused_passes_ == 0;
      passes_.clear();
      return flush();
    default: return;
  }
}

void ProbeWitness::finish(uint32_t sum_slots, uint64_t last_cycle) {
  for (const auto& [site, sum] : sums_) {
    if (!knows_sums_ || site >= sum_slots * OPSTAMP_SUM_BYTES) continue;
    frames_.witness(hart_, {.value = sum.cycles,
                            .type = Witnessed::kTotal,
                            .site = site,
                            .count = static_cast<uint32_t>(sum.count),
                            .max_cycles = static_cast<uint32_t>(sum.count >> 32)});
  }
  frames_.witness(hart_, {.cycle = last_cycle, .value = markers_, .type = Witnessed::kCount});
}

}  // namespace opstamp::link
