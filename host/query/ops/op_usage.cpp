#include "host/query/ops/op_usage.hpp"

#include <algorithm>
#include <set>

#include "host/base/tensor/placement.hpp"

namespace opstamp {
namespace {

using ByCore = std::map<CoreCoord, uint64_t>;

Amount amount_of(const ByCore& values) {
  Amount amount;
  for (const auto& [core, value] : values) amount = {std::max(amount.per_core, value), amount.total + value};
  return amount;
}

bool is_wait(std::string_view name) {
  return name.starts_with("CB-") || name.starts_with("DMA-") || name == "SEMAPHORE-WAIT" ||
         name == "TRISC-SYNC";
}

// A tensor that an op names twice is counted once.
void add_tensors(const OpDetails& details, MemoryUsage& usage) {
  std::set<std::pair<Memory, uint32_t>> counted;
  ByCore l1_bytes;
  for (const auto* tensors : {&details.inputs, &details.outputs}) {
    for (const TensorInfo& tensor : *tensors) {
      if (!counted.insert({tensor.memory, tensor.address}).second) continue;
      try {
        const Placement placement(tensor.spec);
        for (const CoreCoord& core : placement.cores()) {
          (tensor.memory == Memory::kL1 ? l1_bytes[core] : usage.dram_tensor_bytes) +=
              placement.bytes_per_core();
        }
      } catch (const InvalidSpec&) {
        // No run could have made that tensor, so it took no memory.
      }
    }
  }
  usage.l1_tensors = amount_of(l1_bytes);
}

}  // namespace

void OpUsages::begin(const RunInfo& run, const SiteTable& sites) {
  run_ = run;
  sites_ = &sites;
}

MemoryUsage OpUsages::memory_of(const OpRecord& op) const {
  const auto on_each_core = [&](uint64_t bytes) { return Amount{bytes, bytes * op.launch.cores.size()}; };
  uint64_t code_bytes = 0;
  for (const uint32_t image : op.launch.images)
    code_bytes += image_bytes_.contains(image) ? image_bytes_.at(image) : 0;
  MemoryUsage usage{
      .code = on_each_core(code_bytes),
      .circular_buffers = on_each_core(op.launch.circular_buffer_bytes),
      .profiler_reserved = on_each_core(
          run_.profiled ? kRiscs.size() * (run_.profiler.buffer_bytes + OPSTAMP_GAP_AREA_BYTES) : 0)};
  ByCore records;
  for (const RiscRun& run : op.runs) {
    records[run.origin.where.core] += run.record_bytes;
    usage.fullest_risc_bytes = std::max(usage.fullest_risc_bytes, run.record_bytes);
  }
  usage.profiler_records = amount_of(records);
  add_tensors(op.launch.details, usage);
  return usage;
}

void OpUsages::op(const OpRecord& op) {
  std::map<CoreCoord, std::pair<uint64_t, uint64_t>> spans;
  std::map<std::string, ByCore> waits;
  for (const RiscRun& run : op.runs) {
    const CoreCoord core = run.origin.where.core;
    if (run.clock_is_sound && run.kernel.begin_cycle && run.kernel.end_cycle >= run.kernel.begin_cycle) {
      auto& [first, last] = spans.try_emplace(core, UINT64_MAX, 0).first->second;
      first = std::min(first, *run.kernel.begin_cycle);
      last = std::max(last, *run.kernel.end_cycle);
    }
    for (const Marker& total : run.totals) {
      const std::string& name = (*sites_)[total.site].name;
      if (total.trust == Trust::kExact && is_wait(name)) waits[name][core] += total.value;
    }
    if (run.stall_cycles > 0) waits[(*sites_)[SiteTable::stall()].name][core] += run.stall_cycles;
  }
  ByCore cycles;
  for (const auto& [core, span] : spans) cycles[core] = span.second - span.first;
  OpUsage& usage = usages_[{op.launch.serial, op.device}] = {amount_of(cycles)};
  for (const auto& [name, by_core] : waits) usage.wait_cycles[name] = amount_of(by_core);
  if (!op.launch.cores.empty()) usage.memory = memory_of(op);
}

const OpUsage* OpUsages::find(uint32_t serial, uint16_t device) const {
  const auto found = usages_.find({serial, device});
  return found == usages_.end() ? nullptr : &found->second;
}

}  // namespace opstamp
