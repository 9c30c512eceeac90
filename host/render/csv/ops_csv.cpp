#include "host/render/csv/ops_csv.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <utility>

#include "host/base/text.hpp"
#include "host/render/csv/csv.hpp"

namespace opstamp {
namespace {

constexpr std::array<std::string_view, 3> kOpTypeNames{"tt_dnn_device", "tt_dnn_cpu", "signpost"};

// How many tensors the widest row has.
struct TensorColumns {
  size_t inputs = 1;
  size_t outputs = 1;
};

// A cell that needs no quoting, and no string.
class WholeCell {
 public:
  WholeCell() = default;
  explicit WholeCell(std::integral auto number) {
    size_ = std::to_chars(digits_.data(), digits_.data() + digits_.size(), number).ptr - digits_.data();
  }

  operator std::string_view() const {
    return {digits_.data(), size_};
  }  // NOLINT(google-explicit-constructor)

 private:
  std::array<char, 20> digits_;
  size_t size_ = 0;
};

WholeCell whole_if(bool is_given, std::integral auto number) {
  return is_given ? WholeCell(number) : WholeCell();
}
WholeCell whole_of(const auto& number) { return number ? WholeCell(*number) : WholeCell(); }

std::string rounded_text(double number) {
  std::array<char, 320> digits;  // the largest double has 309
  return {
      digits.data(),
      std::to_chars(digits.data(), digits.data() + digits.size(), number, std::chars_format::fixed, 0).ptr};
}

// Only the header needs it spelled out.
struct TensorColumn {
  std::string_view side;
  size_t index = 0;
  std::string_view suffix;
};

std::string column_name(std::string_view name) { return std::string(name); }
std::string column_name(const TensorColumn& column) {
  return fmt::format("{}_{}_{}", column.side, column.index, column.suffix);
}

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
      cell(TensorColumn{side, i, suffix}, tensor != nullptr ? text() : "");
    };
    constexpr std::array kAxes{"W_PAD[LOGICAL]", "Z_PAD[LOGICAL]", "Y_PAD[LOGICAL]", "X_PAD[LOGICAL]"};
    for (size_t axis = 0; axis < kAxes.size(); ++axis) {
      tensor_cell(kAxes[axis], [&] {
        return fmt::format(FMT_COMPILE("{}[{}]"), in_four_dimensions(tensor->padded_shape)[axis],
                           in_four_dimensions(tensor->spec.shape)[axis]);
      });
    }
    tensor_cell("LAYOUT", [&] { return in_capitals(name_in(kLayoutNames, tensor->spec.layout)); });
    tensor_cell("DATATYPE", [&] { return in_capitals(name_in(kDataTypeNames, tensor->spec.dtype)); });
    tensor_cell("MEMORY", [&] {
      return fmt::format(FMT_COMPILE("DEV_{}_{}_{}"), device,
                         in_capitals(name_in(kMemoryNames, tensor->memory)),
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
    return cycles ? WholeCell(to_ns(*cycles, chip.clock_mhz)) : WholeCell();
  };
  const auto number = [&](uint64_t value) { return whole_if(on_device, value); };

  cell("OP CODE", row.name);
  cell("OP TYPE", name_in(kOpTypeNames, row.type));
  cell("GLOBAL CALL COUNT", whole_if(is_op, value_of(row.op_id)));
  cell("DEVICE ID", number(row.device));
  cell("ATTRIBUTES", is_op ? attributes_text(details.attributes) : "");
  cell("MATH FIDELITY", details.fidelity);
  cell("CORE COUNT", number(row.core_count));
  cell("HOST START TS", whole_of(row.host_start_ns));
  cell("HOST END TS", whole_of(row.host_end_ns));
  cell("HOST DURATION [ns]", whole_of(length_of({row.host_start_ns, row.host_end_ns})));
  cell("DEVICE FW START CYCLE", whole_of(row.firmware.begin_cycle));
  cell("DEVICE FW END CYCLE", whole_of(row.firmware.end_cycle));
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
  cell("METAL TRACE ID", whole_if(row.replay != 0, row.trace_id));
  cell("METAL TRACE REPLAY SESSION ID", whole_if(row.replay != 0, row.replay));
  cell("PROGRAM HASH", whole_if(row.program_hash != 0, row.program_hash));
  cell("PROGRAM CACHE HIT", row.program_hash != 0 ? (row.is_cache_hit ? "True" : "False") : "");
  each_tensor_cell("INPUT", details.inputs, tensors.inputs, row.device, cell);
  each_tensor_cell("OUTPUT", details.outputs, tensors.outputs, row.device, cell);

  const bool declares_work = details.operations + details.moved_bytes > 0;
  cell("OPERATIONS", whole_if(declares_work, details.operations));
  cell("BYTES MOVED", whole_if(declares_work, details.moved_bytes));
  cell("DRAM BYTES", whole_if(declares_work, details.dram_bytes));
  cell("DEVICE KERNEL DURATION CORRECTED [ns]", ns(row.corrected_kernel));
  cell("PROFILER STALL [ns]", ns(row.stall));
  cell("PROFILER FLUSH [ns]", ns(row.flush_before));
  cell(
      "OP TO OP LATENCY LESS FLUSH [ns]",
      ns(row.flush_before ? Cycles(static_cast<uint64_t>(*row.op_to_op) - *row.flush_before) : std::nullopt));
  const auto estimate_cells = [&](std::string_view name, std::string_view error_name,
                                  const std::optional<Estimate>& estimate) {
    cell(name, estimate ? rounded_text(estimate->value) : "");
    // The bound also covers the rounding.
    cell(error_name, estimate ? rounded_text(std::ceil(estimate->error + 0.5)) : "");
  };
  estimate_cells("TIMELINE START [ns]", "TIMELINE START ERROR [ns]", row.start_ns);
  estimate_cells("DEVICE START SKEW [ns]", "DEVICE START SKEW ERROR [ns]", row.start_skew_ns);
  cell("MARKERS", number(row.markers));
  cell("MARKERS LOST", number(row.lost_markers));
  cell("FINDINGS", row.findings);
  cell("CHIP", on_device ? chip.arch : "");
  cell("CHIP CLOCK [MHz]", number(chip.clock_mhz));
  cell("CHIP CORE COUNT", whole_if(on_device && chip.grid_x != 0, chip.grid_x * chip.grid_y));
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

// The columns that some rows need, and each row's cells.
class OpsLines {
 public:
  OpsLines(std::span<const OpRow> rows, const Chip& chip) : chip_(chip), tensors_(tensor_columns(rows)) {
    each_cell({}, chip, tensors_, [&](const auto& column, std::string_view /*text*/) {
      columns_.push_back(column_name(column));
    });
  }

  const std::vector<std::string>& columns() const { return columns_; }

  // Calls take(cell) with a WholeCell or a text for each column.
  void each(const OpRow& row, auto take) const {
    size_t index = 0;
    each_cell(row, chip_, tensors_, [&](const auto& /*column*/, const auto& cell) {
      const std::string* given = row.host_cells ? given_cell(*row.host_cells, index++) : nullptr;
      given != nullptr ? take(*given) : take(cell);
    });
  }

 private:
  const std::string* given_cell(const HostCells& cells, size_t index) const {
    const auto given = cells.find(columns_[index]);
    return given != cells.end() ? &given->second : nullptr;
  }

  const Chip& chip_;
  TensorColumns tensors_;
  std::vector<std::string> columns_;
};

// Each cell is followed by a comma.
void append_cell(fmt::memory_buffer& line, const WholeCell& cell) {
  line.append(std::string_view(cell));
  line.push_back(',');
}

void append_cell(fmt::memory_buffer& line, std::string_view cell) {
  const auto is_ordinary = [](unsigned char code) {
    return code >= ' ' && code != '"' && code != ',' && code != 0x7F;
  };
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const bool is_plain =
      cell.empty() ||
      (cell.starts_with('-')
           ? cell.size() > 1 && std::ranges::all_of(cell.substr(1), is_digit)
           : cell.front() != '=' && cell.front() != '+' && cell.front() != '@' && cell.front() != ' ' &&
                 cell.back() != ' ' && std::ranges::all_of(cell, is_ordinary));
  is_plain ? line.append(cell) : line.append(csv_text(cell));
  line.push_back(',');
}

}  // namespace

OpsSheet sheet_of(std::span<const OpRow> rows, const Chip& chip) {
  const OpsLines lines(rows, chip);
  OpsSheet sheet{lines.columns()};
  sheet.rows.reserve(rows.size());
  for (const OpRow& row : rows) {
    std::vector<std::string>& cells = sheet.rows.emplace_back();
    cells.reserve(sheet.columns.size());
    lines.each(row, [&](std::string_view cell) { cells.emplace_back(cell); });
  }
  return sheet;
}

void write_ops_csv(const std::filesystem::path& path, std::span<const OpRow> rows, const Chip& chip) {
  TextFile file(path);
  const OpsLines lines(rows, chip);
  fmt::memory_buffer line;
  const auto end_line = [&] {
    line[line.size() - 1] = '\n';
    file.write({line.data(), line.size()});
    line.clear();
  };
  for (const std::string& column : lines.columns()) append_cell(line, column);
  end_line();
  for (const OpRow& row : rows) {
    lines.each(row, [&](const auto& cell) { append_cell(line, cell); });
    end_line();
  }
  file.commit();
}

}  // namespace opstamp
