#include "host/record/runtime/witness.hpp"

#include <opstamp/sections.h>

#include <algorithm>
#include <utility>

#include "host/base/elf_symbols.hpp"

namespace opstamp {

ProbeTable::ProbeTable(const ElfFile& elf, uint32_t base) : base_(base) {
  for (const auto& [pc, kind, site] : probes_of(elf)) {
    if (pc - base >= OPSTAMP_L1_BYTES) continue;
    const size_t index = (pc - base) / 4;
    probes_.resize(std::max(probes_.size(), index + 1));
    probes_[index] = {kind, site};
  }
}

Witness::Witness(uint16_t device, const Chip& chip, const ElfFile& firmware)
    : chip_(chip), firmware_(firmware, OPSTAMP_L1_BASE) {
  for (const CoreCoord& core : tiles_of(chip)) {
    for (const Risc risc : kRiscs) states_.push_back({.where = {device, core, risc}});
  }
}

void Witness::add_image(uint32_t id, const ElfFile& kernel) {
  kernels_.try_emplace(id, kernel, OPSTAMP_KERNEL_BASE);
}

std::vector<Witnessed> Witness::take_markers(CoreCoord core, Risc risc) {
  return std::exchange(state_of(core, risc).markers, {});
}

std::vector<TracedRun> Witness::take_runs(uint32_t serial) {
  std::vector<TracedRun> runs;
  for (State& state : states_) {
    const auto is_wanted = [&](const TracedRun& run) { return run.serial == serial; };
    std::ranges::copy_if(state.runs, std::back_inserter(runs), is_wanted);
    std::erase_if(state.runs, is_wanted);
  }
  return runs;
}

void Witness::stalled(CoreCoord core, Risc risc, uint64_t cycle) { state_of(core, risc).stall_cycle = cycle; }

void Witness::stamped(CoreCoord core, Risc risc, uint64_t cycle) {
  State& state = state_of(core, risc);
  state.taken.push_back({cycle, std::exchange(state.stall_cycle, std::nullopt)});
}

void Witness::use_image(State& state, uint32_t image) const {
  state.image = image;
  const auto found = kernels_.find(image);
  state.kernel = found == kernels_.end() ? nullptr : &found->second;
}

void Witness::retired(CoreCoord core, Risc risc, const Retired& instruction) {
  State& state = state_of(core, risc);
  const ProbeTable* table = instruction.pc >= OPSTAMP_KERNEL_BASE ? state.kernel : &firmware_;
  const ProbeTable::Probe* probe = table != nullptr ? table->at(instruction.pc) : nullptr;
  if (probe == nullptr) return;
  if (probe->kind == OPSTAMP_PROBE_UNIT_IMAGE) use_image(state, instruction.value);
  const bool may_stamp = probe->kind <= OPSTAMP_PROBE_TOTAL || probe->kind >= OPSTAMP_PROBE_UNIT_DATA;
  if (may_stamp && !state.taken.empty()) return state.on_stamp(*probe, instruction);
  switch (probe->kind) {
    case OPSTAMP_PROBE_IMAGE: use_image(state, instruction.value); break;
    case OPSTAMP_PROBE_OP_ID:
    case OPSTAMP_PROBE_PAGE_FLAGS:
    case OPSTAMP_PROBE_PAGE_OPEN:
    case OPSTAMP_PROBE_PAGE_CLOSE: state.on_page(probe->kind, instruction); break;
    case OPSTAMP_PROBE_SUM_START:
    case OPSTAMP_PROBE_SUM_STOP:
    case OPSTAMP_PROBE_TOTAL_SITE:
    case OPSTAMP_PROBE_TOTAL: state.on_sum(*probe, instruction); break;
    case OPSTAMP_PROBE_BARE_LAUNCH_BEGIN:
    case OPSTAMP_PROBE_BARE_KERNEL_BEGIN:
    case OPSTAMP_PROBE_BARE_KERNEL_END:
    case OPSTAMP_PROBE_BARE_LAUNCH_END: state.on_bare(probe->kind, instruction); break;
    default: state.on_marker(*probe, instruction);
  }
}

Witnessed& Witness::State::see(Witnessed::Type type, uint64_t cycle, uint32_t site) {
  return markers.emplace_back(
      Witnessed{.cycle = cycle, .type = type, .op_id = op_id, .image = image, .site = site});
}

void Witness::State::on_marker(const ProbeTable::Probe& probe, const Retired& instruction) {
  const uint64_t cycle = instruction.clock_read_cycle;
  switch (probe.kind) {
    case OPSTAMP_PROBE_BEGIN:
      zones.push_back(probe.site);
      see(Witnessed::kBegin, cycle, probe.site);
      break;
    case OPSTAMP_PROBE_END:
      see(Witnessed::kEnd, cycle, zones.empty() ? 0 : zones.back());
      if (!zones.empty()) zones.pop_back();
      break;
    case OPSTAMP_PROBE_EVENT: see(Witnessed::kEvent, cycle, probe.site); break;
    case OPSTAMP_PROBE_VALUE_LOW: value_low = instruction.value; break;
    case OPSTAMP_PROBE_UNIT_HIGH:
    case OPSTAMP_PROBE_VALUE_HIGH: value_high = instruction.value; break;
    case OPSTAMP_PROBE_DATA:
      see(Witnessed::kData, cycle, probe.site).value = uint64_t{value_high} << 32 | value_low;
      break;
    case OPSTAMP_PROBE_KERNEL_BEGIN: see(Witnessed::kKernelBegin, cycle); break;
    case OPSTAMP_PROBE_KERNEL_END: see(Witnessed::kKernelEnd, cycle); break;
    default: break;
  }
}

void Witness::State::begin_launch(uint64_t cycle) {
  zones.clear();
  started_sums.clear();
  sums.clear();
  is_in_launch = true;
  see(Witnessed::kFirmwareBegin, cycle);
}

// Its time is that of the cycle in which the unit took the store.
void Witness::State::on_stamp(const ProbeTable::Probe& probe, Retired instruction) {
  const auto [cycle, stalled_at] = taken.front();
  taken.erase(taken.begin());
  instruction.clock_read_cycle = cycle;
  if (stalled_at && is_in_launch) {
    see(Witnessed::kStallBegin, *stalled_at);
    see(Witnessed::kStallEnd, cycle);
  }
  switch (probe.kind) {
    case OPSTAMP_PROBE_UNIT_LAUNCH: op_id = OpId{instruction.value}; return begin_launch(cycle);
    case OPSTAMP_PROBE_UNIT_LAUNCH_END:
      is_in_launch = false;
      see(Witnessed::kFirmwareEnd, cycle);
      return;
    case OPSTAMP_PROBE_UNIT_DATA: value_high = 0; [[fallthrough]];
    case OPSTAMP_PROBE_UNIT_WIDE_DATA:
      value_low = instruction.value;
      return on_marker({OPSTAMP_PROBE_DATA, probe.site}, instruction);
    case OPSTAMP_PROBE_UNIT_SUM: return on_sum({OPSTAMP_PROBE_TOTAL_SITE}, instruction);
    case OPSTAMP_PROBE_TOTAL: return on_sum(probe, instruction);
    default: return on_marker(probe, instruction);
  }
}

void Witness::State::on_page(uint32_t kind, const Retired& instruction) {
  const uint64_t cycle = instruction.clock_read_cycle;
  if (kind == OPSTAMP_PROBE_OP_ID) {
    op_id = OpId{instruction.value};
  } else if (kind == OPSTAMP_PROBE_PAGE_FLAGS) {
    page_flags = instruction.value;
  } else if (kind == OPSTAMP_PROBE_PAGE_CLOSE) {
    close_cycle = cycle;
    if ((instruction.value & OPSTAMP_PAGE_LAST) != 0) see(Witnessed::kFirmwareEnd, cycle);
  } else if ((page_flags & OPSTAMP_PAGE_FIRST) != 0) {
    begin_launch(cycle);
  } else if ((page_flags & OPSTAMP_PAGE_STALLED) != 0) {
    see(Witnessed::kStallBegin, close_cycle);
    see(Witnessed::kStallEnd, cycle);
  }
}

// Adds up the passes for itself, so that the firmware's arithmetic is checked too.
void Witness::State::on_sum(const ProbeTable::Probe& probe, const Retired& instruction) {
  const uint64_t cycle = instruction.clock_read_cycle;
  if (probe.kind == OPSTAMP_PROBE_SUM_START) {
    started_sums.push_back({probe.site, cycle});
  } else if (probe.kind == OPSTAMP_PROBE_TOTAL_SITE) {
    total_site = instruction.value;
  } else if (probe.kind == OPSTAMP_PROBE_TOTAL) {
    const Witnessed& sum = sums[total_site];
    Witnessed& total = see(Witnessed::kTotal, cycle, total_site);
    total.value = sum.value;
    total.count = sum.count;
    total.min_cycles = sum.min_cycles;
    total.max_cycles = sum.max_cycles;
  } else if (!started_sums.empty()) {
    const uint64_t cycles = cycle - started_sums.back().cycle;
    Witnessed& sum = sums[started_sums.back().site];
    started_sums.pop_back();
    sum.value += cycles;
    sum.min_cycles = sum.count++ == 0 ? cycles : std::min<uint64_t>(sum.min_cycles, cycles);
    sum.max_cycles = std::max<uint64_t>(sum.max_cycles, cycles);
  }
}

void Witness::State::on_bare(uint32_t kind, const Retired& instruction) {
  if (kind == OPSTAMP_PROBE_BARE_LAUNCH_BEGIN)
    runs.push_back({where, instruction.value, {instruction.cycle}});
  if (runs.empty()) return;
  if (kind == OPSTAMP_PROBE_BARE_KERNEL_BEGIN) runs.back().kernel.begin_cycle = instruction.cycle;
  if (kind == OPSTAMP_PROBE_BARE_KERNEL_END) runs.back().kernel.end_cycle = instruction.cycle;
  if (kind == OPSTAMP_PROBE_BARE_LAUNCH_END) runs.back().firmware.end_cycle = instruction.cycle;
}

}  // namespace opstamp
