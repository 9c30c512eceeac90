#include "host/render/text/text_reports.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/query/ops/usages.hpp"
#include "host/render/csv/block_file.hpp"

namespace opstamp {
namespace {

class LabelledFile {
 public:
  explicit LabelledFile(const std::filesystem::path& path) : file_(path) { file_.write("Totals\n"); }

  void op(const Ops& ops, size_t row) {
    const uint64_t replay = ops.replay.or_zero(row);
    file_.write(fmt::format(FMT_COMPILE("\nOp {}: {} (device {}{})\n"), ops.op_id.or_zero(row),
                            printable(ops.name[row]), ops.device.or_zero(row),
                            replay != 0 ? fmt::format(", replay {}", replay) : ""));
    if (!ops.findings[row].empty()) block("Findings: " + ops.findings[row]);
  }

  void block(std::string_view title) {
    for (const std::string_view part : {std::string_view("  "), title, std::string_view("\n")})
      file_.write(part);
  }

  // A long profile has millions of these lines, so they are laid out by hand.
  void field(std::string_view label, std::string_view value) {
    const size_t size =
        kIndent + std::max(kLabelWidth, label.size() + 1) + std::max(kValueWidth, value.size());
    char* line = file_.room_for(size + 1);
    std::memset(line, ' ', size);
    line[kIndent + label.copy(line + kIndent, label.size())] = ':';
    value.copy(line + size - value.size(), value.size());
    line[size] = '\n';
    file_.keep(line + size + 1);
  }

  void wait(const std::string& name, uint64_t cycles) { field("Wait " + printable(name), grouped(cycles)); }
  void commit() { file_.commit(); }

 private:
  static constexpr size_t kIndent = 4;
  static constexpr size_t kLabelWidth = 34;
  static constexpr size_t kValueWidth = 16;

  BlockFile file_;
};

std::string cycles_text(const Cycles& cycles) {
  if (!cycles) return "-";
  return *cycles < 0 ? "-" + grouped(-static_cast<uint64_t>(*cycles)) : grouped(*cycles);
}

void each_op(const Ops& ops, const Usages& usages, auto visit) {
  for (size_t row = 0; row < ops.size(); ++row) {
    if (ops.kind(row) != OpKind::kDevice) continue;
    if (const std::optional<OpUsage> usage = usages.find(ops.serial.or_zero(row), ops.device.or_zero(row)))
      visit(row, *usage);
  }
}

void write_time_totals(LabelledFile& file, const Profile& profile, const Ops& ops, const Usages& usages) {
  uint64_t count = 0;
  uint64_t unfinished = 0;
  uint64_t kernel_cycles = 0;
  uint64_t core_cycles = 0;
  std::map<std::string, uint64_t> waits;
  each_op(ops, usages, [&](size_t row, const OpUsage& usage) {
    ++count;
    if (usage.has_open_kernel) {
      ++unfinished;
      return;
    }
    kernel_cycles += length_of(ops.kernel(row)).value_or(0);
    core_cycles += usage.kernel_cycles.total;
    for (const auto& [name, cycles] : usage.wait_cycles) waits[name] += cycles.total;
  });
  file.field("Ops, counting each device's", grouped(count));
  if (unfinished != 0) file.field("Unfinished, not in these cycles", grouped(unfinished));
  file.field("Clock", fmt::format("{} MHz", mhz_of(profile.run.chip)));
  file.field("Kernel cycles", grouped(kernel_cycles));
  file.field(fmt::format("Kernel cycles over all {}s", unit_of(ops.chip.arch)), grouped(core_cycles));
  for (const auto& [name, cycles] : waits) file.wait(name, cycles);
  file.field("Markers", grouped(profile.markers));
  file.field("Markers lost",
             grouped(profile.lost_markers) + (profile.findings.may_hide_loss() ? " or more" : ""));
}

void write_op_times(LabelledFile& file, const Ops& ops, size_t row, const OpUsage& usage) {
  // The cores that finished say nothing of how long the op took.
  const auto if_finished = [&](const Cycles& cycles) {
    return usage.has_open_kernel ? "-" : cycles_text(cycles);
  };
  const std::optional<double> mean = ops.core_mean_cycles[row];
  file.op(ops, row);
  const std::string unit = unit_of(ops.chip.arch);
  file.block("Per " + unit);
  file.field("Kernel cycles, slowest " + unit, if_finished(ops.core_max_cycles[row]));
  file.field("Kernel cycles, mean", if_finished(mean ? Cycles(std::llrint(*mean)) : std::nullopt));
  file.field("Kernel cycles, fastest " + unit, if_finished(ops.core_min_cycles[row]));
  for (const auto& [name, cycles] : usage.wait_cycles) file.wait(name, cycles.per_core);
  file.block("Total");
  file.field(has_harts(ops.chip.arch) ? "Harts" : "Cores", grouped(ops.cores.or_zero(row)));
  file.field("Kernel cycles", cycles_text(length_of(ops.kernel(row))));
  file.field("Kernel cycles, corrected", cycles_text(ops.corrected_cycles[row]));
  file.field("Firmware cycles", cycles_text(length_of(ops.firmware(row))));
  file.field("Cycles since the op before", cycles_text(ops.gap_cycles[row]));
  file.field("Kernel cycles over all " + unit + "s",
             usage.has_open_kernel ? "-" : grouped(usage.kernel_cycles.total));
  for (const auto& [name, cycles] : usage.wait_cycles) file.wait(name, cycles.total);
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
  if (bytes < 1024) return std::to_string(bytes) + " B";
  constexpr std::array<std::string_view, 4> kUnits{"KB", "MB", "GB", "TB"};
  double size = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; size >= 1023.995 && unit + 1 < kUnits.size(); ++unit) size /= 1024;
  // Formatting whole numbers is several times faster.
  const int64_t hundredths = std::llrint(size * 100);
  return fmt::format(FMT_COMPILE("{}.{}{} {}"), hundredths / 100, hundredths / 10 % 10, hundredths % 10,
                     kUnits.at(unit));
}

void write_time_text(const std::filesystem::path& path, const Profile& profile, const Ops& ops,
                     const Usages& usages) {
  LabelledFile file(path);
  write_time_totals(file, profile, ops, usages);
  each_op(ops, usages, [&](size_t row, const OpUsage& usage) { write_op_times(file, ops, row, usage); });
  file.commit();
}

void write_memory_text(const std::filesystem::path& path, const Profile& profile, const Ops& ops,
                       const Usages& usages) {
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
  if (profile.run.is_from_dump) {
    file.field("Profiler buffer of each hart, at most", size_text(profile.run.profiler.buffer_bytes));
    file.block("Nothing else is known of this firmware's memory.");
    return file.commit();
  }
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
  if (profile.run.profiler.stamp == Stamp::kUnit)
    file.block(
        "Records are counted as the capture holds them. In the stamp unit's ring, begins and events take "
        "half.");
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
