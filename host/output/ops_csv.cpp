#include "host/output/ops_csv.hpp"

#include <utility>

#include "host/output/csv.hpp"

namespace opstamp {
namespace {

// Calls cell(column, text) for each column. Defining the header and the rows here keeps them in step.
void each_cell(const OpRow& row, const Chip& chip, auto cell) {
  const bool on_device = row.type == OpRow::Type::kDevice;
  const auto ns = [&](const auto& cycles) {
    return cycles ? std::to_string(to_ns(*cycles, chip.clock_mhz)) : "";
  };
  const auto number = [&](uint64_t value) { return on_device ? std::to_string(value) : ""; };

  cell("OP CODE", csv_text(row.name));
  cell("OP TYPE", on_device ? "tt_dnn_device" : "signpost");
  cell("GLOBAL CALL COUNT", number(value_of(row.op_id)));
  cell("DEVICE ID", number(row.device));
  cell("ATTRIBUTES", on_device ? "{}" : "");
  cell("MATH FIDELITY", "");
  cell("CORE COUNT", number(row.core_count));
  cell("HOST START TS", csv_number(row.host_start_ns));
  cell("HOST END TS", csv_number(row.host_end_ns));
  cell("HOST DURATION [ns]", csv_number(length_of({row.host_start_ns, row.host_end_ns})));
  cell("DEVICE FW START CYCLE", csv_number(row.firmware.begin_cycle));
  cell("DEVICE FW END CYCLE", csv_number(row.firmware.end_cycle));
  cell("OP TO OP LATENCY [ns]", ns(row.op_to_op));
  cell("OP TO OP LATENCY BR/NRISC START [ns]", ns(row.op_to_op_movers));
  cell("DEVICE FW DURATION [ns]", ns(length_of(row.firmware)));
  cell("DEVICE KERNEL DURATION [ns]", ns(length_of(row.kernel)));
  cell("DEVICE KERNEL DURATION DM START [ns]", ns(length_of({row.mover_begin_cycle, row.kernel.end_cycle})));
  cell("DEVICE KERNEL DURATION PER CORE MIN [ns]", ns(row.core_kernel_min));
  cell("DEVICE KERNEL DURATION PER CORE MAX [ns]", ns(row.core_kernel_max));
  cell("DEVICE KERNEL DURATION PER CORE AVG [ns]", ns(row.core_kernel_mean));
  cell("DEVICE KERNEL FIRST TO LAST START [ns]", ns(row.first_to_last_start));
  cell("DEVICE BRISC KERNEL DURATION [ns]", ns(row.risc_kernel[0]));
  cell("DEVICE NCRISC KERNEL DURATION [ns]", ns(row.risc_kernel[1]));
  cell("DEVICE TRISC0 KERNEL DURATION [ns]", ns(row.risc_kernel[2]));
  cell("DEVICE TRISC1 KERNEL DURATION [ns]", ns(row.risc_kernel[3]));
  cell("DEVICE TRISC2 KERNEL DURATION [ns]", ns(row.risc_kernel[4]));
  cell("DEVICE ERISC KERNEL DURATION [ns]", "");
  cell("DEVICE COMPUTE CB WAIT FRONT [ns]", ns(row.wait_front));
  cell("DEVICE COMPUTE CB RESERVE BACK [ns]", ns(row.reserve_back));
  cell("INPUT_0_MEMORY", "");

  cell("DEVICE KERNEL DURATION CORRECTED [ns]", ns(row.corrected_kernel));
  cell("PROFILER STALL [ns]", ns(row.stall));
  cell("PROFILER FLUSH [ns]", ns(row.flush_before));
  cell(
      "OP TO OP LATENCY LESS FLUSH [ns]",
      ns(row.flush_before ? Cycles(static_cast<uint64_t>(*row.op_to_op) - *row.flush_before) : std::nullopt));
  cell("MARKERS", number(row.markers));
  cell("MARKERS LOST", number(row.lost_markers));
  cell("FINDINGS", row.findings);
  cell("CHIP", on_device ? csv_text(chip.arch) : "");
  cell("CHIP CLOCK [MHz]", number(chip.clock_mhz));
  cell("CHIP CORE COUNT", number(chip.grid_x * chip.grid_y));
}

}  // namespace

void write_ops_csv(const std::filesystem::path& path, std::span<const OpRow> rows, const Chip& chip) {
  TextFile file(path);
  const auto write_line = [&](const OpRow& row, bool is_header) {
    std::string_view separator;
    each_cell(row, chip, [&](std::string_view column, std::string_view text) {
      file.write(std::exchange(separator, ","));
      file.write(is_header ? column : text);
    });
    file.write("\n");
  };
  write_line({}, true);
  for (const OpRow& row : rows) write_line(row, false);
  file.commit();
}

}  // namespace opstamp
