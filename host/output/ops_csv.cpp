#include "host/output/ops_csv.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/model/text.hpp"
#include "host/output/csv.hpp"

namespace opstamp {
namespace {

constexpr std::array<std::string_view, 3> kOpTypeNames{"tt_dnn_device", "tt_dnn_cpu", "signpost"};

// How many tensors the widest row has.
struct TensorColumns {
  size_t inputs = 1;
  size_t outputs = 1;
};

// W takes all but the last three dimensions.
std::array<uint64_t, 4> in_four_dimensions(const Shape& shape) {
  std::array<uint64_t, 4> sizes{1, 1, 1, 1};
  for (const uint64_t size : shape) sizes = {sizes[0] * sizes[1], sizes[2], sizes[3], size};
  return sizes;
}

void each_tensor_cell(std::string_view side, const std::vector<TensorInfo>& tensors, size_t count,
                      uint16_t device, auto cell) {
  for (size_t i = 0; i < count; ++i) {
    const TensorInfo* tensor = i < tensors.size() ? &tensors[i] : nullptr;
    const auto tensor_cell = [&](std::string_view suffix, auto text) {
      cell(fmt::format("{}_{}_{}", side, i, suffix), tensor != nullptr ? text() : "");
    };
    for (size_t axis = 0; axis < 4; ++axis) {
      tensor_cell(fmt::format("{}_PAD[LOGICAL]", "WZYX"[axis]), [&] {
        return fmt::format("{}[{}]", in_four_dimensions(tensor->padded_shape)[axis],
                           in_four_dimensions(tensor->spec.shape)[axis]);
      });
    }
    tensor_cell("LAYOUT", [&] { return in_capitals(name_in(kLayoutNames, tensor->spec.layout)); });
    tensor_cell("DATATYPE", [&] { return in_capitals(name_in(kDataTypeNames, tensor->spec.dtype)); });
    tensor_cell("MEMORY", [&] {
      return fmt::format("DEV_{}_{}_{}", device, in_capitals(name_in(kMemoryNames, tensor->memory)),
                         memory_layout_of(tensor->spec.scheme));
    });
  }
}

// Calls cell(column, text) for each column. Defining the header and the rows here keeps them in step.
void each_cell(const OpRow& row, const Chip& chip, TensorColumns tensors, auto cell) {
  const OpDetails none;
  const OpDetails& details = row.details ? *row.details : none;
  const bool is_op = row.type != OpRow::Type::kSignpost;
  const bool on_device = row.type == OpRow::Type::kDevice;
  const auto ns = [&](const auto& cycles) {
    return cycles ? std::to_string(to_ns(*cycles, chip.clock_mhz)) : "";
  };
  const auto number = [&](uint64_t value) { return on_device ? std::to_string(value) : ""; };

  cell("OP CODE", row.name);
  cell("OP TYPE", name_in(kOpTypeNames, row.type));
  cell("GLOBAL CALL COUNT", is_op ? std::to_string(value_of(row.op_id)) : "");
  cell("DEVICE ID", number(row.device));
  cell("ATTRIBUTES", is_op ? attributes_text(details.attributes) : "");
  cell("MATH FIDELITY", details.fidelity);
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
  cell("DEVICE ERISC KERNEL DURATION [ns]", ns(row.risc_kernel[5]));
  cell("DEVICE COMPUTE CB WAIT FRONT [ns]", ns(row.wait_front));
  cell("DEVICE COMPUTE CB RESERVE BACK [ns]", ns(row.reserve_back));
  cell("DISPATCH TOTAL CQ CMD OP TIME [ns]", ns(row.dispatcher));
  cell("METAL TRACE ID", row.replay != 0 ? std::to_string(row.trace_id) : "");
  cell("METAL TRACE REPLAY SESSION ID", row.replay != 0 ? std::to_string(row.replay) : "");
  cell("PROGRAM HASH", row.program_hash != 0 ? std::to_string(row.program_hash) : "");
  cell("PROGRAM CACHE HIT", row.program_hash != 0 ? (row.is_cache_hit ? "True" : "False") : "");
  each_tensor_cell("INPUT", details.inputs, tensors.inputs, row.device, cell);
  each_tensor_cell("OUTPUT", details.outputs, tensors.outputs, row.device, cell);

  const bool declares_work = details.operations + details.moved_bytes > 0;
  cell("OPERATIONS", declares_work ? std::to_string(details.operations) : "");
  cell("BYTES MOVED", declares_work ? std::to_string(details.moved_bytes) : "");
  cell("DRAM BYTES", declares_work ? std::to_string(details.dram_bytes) : "");
  cell("DEVICE KERNEL DURATION CORRECTED [ns]", ns(row.corrected_kernel));
  cell("PROFILER STALL [ns]", ns(row.stall));
  cell("PROFILER FLUSH [ns]", ns(row.flush_before));
  cell(
      "OP TO OP LATENCY LESS FLUSH [ns]",
      ns(row.flush_before ? Cycles(static_cast<uint64_t>(*row.op_to_op) - *row.flush_before) : std::nullopt));
  for (const auto& [name, estimate] :
       {std::pair("TIMELINE START", row.start_ns), {"DEVICE START SKEW", row.start_skew_ns}}) {
    // The bound also covers the rounding.
    cell(fmt::format("{} [ns]", name), estimate ? fmt::format("{:.0f}", estimate->value) : "");
    cell(fmt::format("{} ERROR [ns]", name),
         estimate ? fmt::format("{:.0f}", std::ceil(estimate->error + 0.5)) : "");
  }
  cell("MARKERS", number(row.markers));
  cell("MARKERS LOST", number(row.lost_markers));
  cell("FINDINGS", row.findings);
  cell("CHIP", on_device ? chip.arch : "");
  cell("CHIP CLOCK [MHz]", number(chip.clock_mhz));
  cell("CHIP CORE COUNT", chip.grid_x != 0 ? number(chip.grid_x * chip.grid_y) : "");
  if (chip.cpu != Chip().cpu) cell("CHIP CPU", on_device ? chip.cpu : "");
}

TensorColumns tensor_columns(std::span<const OpRow> rows) {
  constexpr size_t kMostTensors = 256;
  TensorColumns tensors;
  for (const OpRow& row : rows) {
    if (row.details)
      tensors = {std::max(tensors.inputs, row.details->inputs.size()),
                 std::max(tensors.outputs, row.details->outputs.size())};
    if (!row.host_cells) continue;
    for (const auto& [side, count] : {std::pair("INPUT", &tensors.inputs), {"OUTPUT", &tensors.outputs}}) {
      while (*count < kMostTensors && row.host_cells->contains(fmt::format("{}_{}_MEMORY", side, *count)))
        ++*count;
    }
  }
  return tensors;
}

// Calls take(cells) with the header, and then with each row.
void each_line(std::span<const OpRow> rows, const Chip& chip, auto take) {
  const TensorColumns tensors = tensor_columns(rows);
  std::vector<std::string> cells;
  each_cell({}, chip, tensors,
            [&](std::string_view column, std::string_view /*text*/) { cells.emplace_back(column); });
  take(cells);
  for (const OpRow& row : rows) {
    size_t next = 0;
    each_cell(row, chip, tensors, [&](std::string_view column, std::string_view text) {
      if (row.host_cells) {
        if (const auto given = row.host_cells->find(column); given != row.host_cells->end())
          text = given->second;
      }
      cells[next++] = text;
    });
    take(cells);
  }
}

}  // namespace

OpsSheet sheet_of(std::span<const OpRow> rows, const Chip& chip) {
  OpsSheet sheet;
  each_line(rows, chip, [&](const std::vector<std::string>& cells) {
    (sheet.columns.empty() ? sheet.columns : sheet.rows.emplace_back()) = cells;
  });
  return sheet;
}

void write_ops_csv(const std::filesystem::path& path, std::span<const OpRow> rows, const Chip& chip) {
  TextFile file(path);
  each_line(rows, chip, [&](const std::vector<std::string>& cells) {
    std::string_view separator;
    for (const std::string& cell : cells) {
      file.write(std::exchange(separator, ","));
      const bool is_integer =
          cell.find_first_not_of("0123456789", cell.starts_with('-') && cell.size() > 1 ? 1 : 0) ==
          std::string::npos;
      file.write(is_integer ? cell : csv_text(cell));
    }
    file.write("\n");
  });
  file.commit();
}

}  // namespace opstamp
