#include "host/render/text/text_reports.hpp"

#include <algorithm>
#include <cmath>

#include "host/base/text.hpp"
#include "host/render/csv/csv.hpp"

namespace opstamp {
namespace {

class LabelledFile {
 public:
  explicit LabelledFile(const std::filesystem::path& path) : file_(path) { file_.write("Totals\n"); }

  void op(const Ops& ops, size_t row) {
    file_.write(
        fmt::format("\nOp {}: {} (device {}{})\n", ops.op_id.or_zero(row), printable(ops.name[row]),
                    ops.device.or_zero(row),
                    ops.replay.or_zero(row) != 0 ? fmt::format(", replay {}", ops.replay.or_zero(row)) : ""));
    if (!ops.findings[row].empty()) file_.write(fmt::format("  Findings: {}\n", ops.findings[row]));
  }

  void block(std::string_view title) { file_.write(fmt::format("  {}\n", title)); }
  void field(std::string_view label, std::string_view value) {
    file_.write(fmt::format("    {:<34}{:>16}\n", printable(label) + ":", value));
  }
  void commit() { file_.commit(); }

 private:
  TextFile file_;
};

std::string cycles_text(const Cycles& cycles) {
  if (!cycles) return "-";
  return *cycles < 0 ? "-" + grouped(-static_cast<uint64_t>(*cycles)) : grouped(*cycles);
}

void each_op(const Ops& ops, const OpUsages& usages, auto visit) {
  for (size_t row = 0; row < ops.size(); ++row) {
    if (const OpUsage* usage = ops.kind(row) == OpKind::kDevice
                                   ? usages.find(ops.serial.or_zero(row), ops.device.or_zero(row))
                                   : nullptr)
      visit(row, *usage);
  }
}

void write_time_totals(LabelledFile& file, const Profile& profile, const Ops& ops, const OpUsages& usages) {
  uint64_t launches = 0;
  uint64_t kernel_cycles = 0;
  uint64_t core_cycles = 0;
  std::map<std::string, uint64_t> waits;
  each_op(ops, usages, [&](size_t row, const OpUsage& usage) {
    ++launches;
    kernel_cycles += length_of(ops.kernel(row)).value_or(0);
    core_cycles += usage.kernel_cycles.total;
    for (const auto& [name, cycles] : usage.wait_cycles) waits[name] += cycles.total;
  });
  file.field("Ops, counting each device's", grouped(launches));
  file.field("Clock", fmt::format("{} MHz", profile.run.chip.clock_mhz));
  file.field("Kernel cycles", grouped(kernel_cycles));
  file.field("Kernel cycles over all cores", grouped(core_cycles));
  for (const auto& [name, cycles] : waits) file.field("Wait " + name, grouped(cycles));
  file.field("Markers", grouped(profile.markers));
  file.field("Markers lost", grouped(profile.lost_markers));
}

void write_memory_block(LabelledFile& file, const MemoryUsage& usage, uint64_t Amount::*part) {
  file.field("Code and variables", size_text(usage.code.*part));
  file.field("Circular buffers", size_text(usage.circular_buffers.*part));
  file.field("L1 tensors", size_text(usage.l1_tensors.*part));
  file.field("Profiler buffers", size_text(usage.profiler_reserved.*part));
  file.field("L1, all of these", size_text(usage.code.*part + usage.circular_buffers.*part +
                                           usage.l1_tensors.*part + usage.profiler_reserved.*part));
  file.field("Profiler records written", size_text(usage.profiler_records.*part));
}

}  // namespace

std::string size_text(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array<std::string_view, 4> kUnits{"KB", "MB", "GB", "TB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1023.995 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  return fmt::format("{:.2f} {}", size, kUnits.at(unit));
}

void write_time_text(const std::filesystem::path& path, const Profile& profile, const Ops& ops,
                     const OpUsages& usages) {
  LabelledFile file(path);
  write_time_totals(file, profile, ops, usages);
  each_op(ops, usages, [&](size_t row, const OpUsage& usage) {
    file.op(ops, row);
    file.block("Per core");
    file.field("Kernel cycles, slowest core", cycles_text(ops.core_max_cycles[row]));
    const std::optional<double> mean = ops.core_mean_cycles[row];
    file.field("Kernel cycles, mean", mean ? grouped(std::llrint(*mean)) : "-");
    file.field("Kernel cycles, fastest core", cycles_text(ops.core_min_cycles[row]));
    for (const auto& [name, cycles] : usage.wait_cycles) file.field("Wait " + name, grouped(cycles.per_core));
    file.block("Total");
    file.field("Cores", grouped(ops.cores.or_zero(row)));
    file.field("Kernel cycles", cycles_text(length_of(ops.kernel(row))));
    file.field("Kernel cycles, corrected", cycles_text(ops.corrected_cycles[row]));
    file.field("Firmware cycles", cycles_text(length_of(ops.firmware(row))));
    file.field("Cycles since the op before", cycles_text(ops.gap_cycles[row]));
    file.field("Kernel cycles over all cores", grouped(usage.kernel_cycles.total));
    for (const auto& [name, cycles] : usage.wait_cycles) file.field("Wait " + name, grouped(cycles.total));
  });
  file.commit();
}

void write_memory_text(const std::filesystem::path& path, const Profile& profile, const Ops& ops,
                       const OpUsages& usages) {
  LabelledFile file(path);
  std::optional<MemoryUsage> most;
  each_op(ops, usages, [&](size_t /*row*/, const OpUsage& usage) {
    if (!usage.memory) return;
    MemoryUsage& peak = most ? *most : most.emplace();
    for (const auto part : {&MemoryUsage::code, &MemoryUsage::circular_buffers, &MemoryUsage::l1_tensors}) {
      (peak.*part).per_core = std::max((peak.*part).per_core, (*usage.memory.*part).per_core);
    }
    peak.dram_tensor_bytes = std::max(peak.dram_tensor_bytes, usage.memory->dram_tensor_bytes);
    peak.fullest_risc_bytes = std::max(peak.fullest_risc_bytes, usage.memory->fullest_risc_bytes);
    peak.profiler_records.total += usage.memory->profiler_records.total;
  });
  if (!most) {
    file.block("This profile has no launch whose memory is known. A device log says nothing of memory.");
    return file.commit();
  }
  file.field("Most code on a core", size_text(most->code.per_core));
  file.field("Most circular buffers on a core", size_text(most->circular_buffers.per_core));
  file.field("Most L1 tensors of one op a core", size_text(most->l1_tensors.per_core));
  file.field("Most DRAM tensors of one op", size_text(most->dram_tensor_bytes));
  file.field("Profiler buffer of each RISC",
             size_text(profile.run.profiled ? profile.run.profiler.buffer_bytes : 0));
  file.field("Most records of a RISC in one op", size_text(most->fullest_risc_bytes));
  file.field("Profiler records written", size_text(most->profiler_records.total));
  each_op(ops, usages, [&](size_t row, const OpUsage& usage) {
    if (!usage.memory) return;
    file.op(ops, row);
    file.block("Per core");
    write_memory_block(file, *usage.memory, &Amount::per_core);
    file.field("Records of the fullest RISC", size_text(usage.memory->fullest_risc_bytes));
    file.block("Total");
    write_memory_block(file, *usage.memory, &Amount::total);
    file.field("DRAM tensors", size_text(usage.memory->dram_tensor_bytes));
  });
  file.commit();
}

}  // namespace opstamp
