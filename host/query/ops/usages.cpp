#include "host/query/ops/usages.hpp"

#include <algorithm>
#include <set>

#include "host/base/tensor/placement.hpp"
#include "host/store/core_spans.hpp"

namespace opstamp {
namespace {

using ByCore = std::map<CoreCoord, uint64_t>;

void add_core(Amount& amount, uint64_t value) {
  amount = {std::max(amount.per_core, value), amount.total + value};
}

Amount amount_of(const ByCore& values) {
  Amount amount;
  for (const auto& [core, value] : values) add_core(amount, value);
  return amount;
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

MemoryUsage memory_of(const OpRecord& op, const RunInfo& info,
                      const std::map<uint32_t, uint32_t>& image_bytes) {
  const auto on_each_core = [&](uint64_t bytes) { return Amount{bytes, bytes * op.launch.cores.size()}; };
  uint64_t code_bytes = 0;
  for (const uint32_t image : op.launch.images)
    code_bytes += image_bytes.contains(image) ? image_bytes.at(image) : 0;
  MemoryUsage usage{
      .code = on_each_core(code_bytes),
      .circular_buffers = on_each_core(op.launch.circular_buffer_bytes),
      .profiler_reserved = on_each_core(
          info.profiled ? kRiscs.size() * (info.profiler.buffer_bytes + OPSTAMP_GAP_AREA_BYTES) : 0)};
  ByCore records;
  for (const RiscRun& run : op.runs) {
    records[run.origin.where.core] += run.record_bytes;
    usage.fullest_risc_bytes = std::max(usage.fullest_risc_bytes, run.record_bytes);
  }
  usage.profiler_records = amount_of(records);
  add_tensors(op.launch.details, usage);
  return usage;
}

}  // namespace

OpUsage usage_of(const OpRecord& op, const RunInfo& run, const SiteTable& sites,
                 const std::map<uint32_t, uint32_t>& image_bytes) {
  OpUsage usage;
  for (const CoreSpan& core : core_spans(op.runs)) {
    const std::optional<int64_t> cycles = length_of(core.kernel);
    add_core(usage.kernel_cycles, cycles.value_or(0));
    usage.has_open_kernel = usage.has_open_kernel || (core.kernel.begin_cycle && !core.kernel.end_cycle);
  }
  if (usage.has_open_kernel) usage.kernel_cycles = {};
  std::map<std::string_view, ByCore> waits;
  for (const RiscRun& part : op.runs) {
    const CoreCoord core = part.origin.where.core;
    for (const Marker& total : part.totals) {
      const Site& site = sites[total.site];
      if (total.trust == Trust::kExact && site.role == Role::kWait) waits[site.name][core] += total.value;
    }
    if (part.stall_cycles > 0) waits[sites[SiteTable::stall()].name][core] += part.stall_cycles;
  }
  for (const auto& [name, by_core] : waits) usage.wait_cycles.emplace(name, amount_of(by_core));
  if (!op.launch.cores.empty()) usage.memory = memory_of(op, run, image_bytes);
  return usage;
}

void Usages::launch(const Store& store, const OpRecord& op) {
  set(op.launch.serial, op.device, usage_of(op, store.profile.run, store.profile.sites, store.image_bytes));
}

void Usages::set(uint32_t serial, uint16_t device, const OpUsage& usage) {
  Row row{usage.kernel_cycles, static_cast<uint32_t>(waits_.size()),
          static_cast<uint32_t>(usage.wait_cycles.size()), 0, usage.has_open_kernel};
  for (const auto& [name, cycles] : usage.wait_cycles) waits_.push_back({names_.number_of(name), cycles});
  if (usage.memory) {
    // A loop launches a few programs again and again, and those launches share an entry.
    constexpr size_t kSearched = 16;
    const auto recent = memories_.end() - static_cast<ptrdiff_t>(std::min(memories_.size(), kSearched));
    row.memory = std::find(recent, memories_.end(), *usage.memory) - memories_.begin() + 1;
    if (row.memory > memories_.size()) memories_.push_back(*usage.memory);
  }
  rows_.set(serial, device, row);
}

std::optional<OpUsage> Usages::find(uint32_t serial, uint16_t device) const {
  const Row* row = rows_.find(serial, device);
  if (row == nullptr) return std::nullopt;
  OpUsage usage{.kernel_cycles = row->kernel_cycles, .has_open_kernel = row->has_open_kernel};
  for (size_t i = row->first_wait; i < row->first_wait + row->waits; ++i)
    usage.wait_cycles.emplace(names_[waits_[i].name], waits_[i].cycles);
  if (row->memory != 0) usage.memory = memories_[row->memory - 1];
  return usage;
}

}  // namespace opstamp
