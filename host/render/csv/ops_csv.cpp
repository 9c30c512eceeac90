#include "host/render/csv/ops_csv.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <utility>

#include "host/base/hart_set.hpp"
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

void each_tensor_cell(std::string_view side, const std::vector<OpTensor>& tensors, size_t count, auto cell) {
  constexpr std::array kAxes{"W_PAD[LOGICAL]", "Z_PAD[LOGICAL]", "Y_PAD[LOGICAL]", "X_PAD[LOGICAL]"};
  const OpTensor none;
  for (size_t i = 0; i < count; ++i) {
    const OpTensor& tensor = i < tensors.size() ? tensors[i] : none;
    for (size_t axis = 0; axis < kAxes.size(); ++axis) {
      const auto& padded = tensor.padded[axis];
      const auto& logical = tensor.logical[axis];
      cell(TensorColumn{side, i, kAxes[axis]},
           padded && logical ? fmt::format(FMT_COMPILE("{}[{}]"), *padded, *logical) : "");
    }
    cell(TensorColumn{side, i, "LAYOUT"}, tensor.layout);
    cell(TensorColumn{side, i, "DATATYPE"}, tensor.type);
    cell(TensorColumn{side, i, "MEMORY"}, tensor.memory);
  }
}

WholeCell ns_cell(const auto& cycles, const Chip& chip) {
  return cycles ? WholeCell(to_ns(*cycles, chip)) : WholeCell();
}

// These two call cell(column, text) for each column. Defining the header and the rows here keeps them in
// step.
void each_tt_metal_cell(const Ops& ops, size_t row, const Chip& chip, TensorColumns tensors, auto cell) {
  const OpDescription& description = ops.description(row);
  const auto ns = [&](const auto& cycles) { return ns_cell(cycles, chip); };
  cell("OP CODE", ops.name[row]);
  cell("OP TYPE", name_in(kOpTypeNames, ops.kind(row)));
  cell("GLOBAL CALL COUNT", whole_of(ops.op_id[row]));
  cell("DEVICE ID", whole_of(ops.device[row]));
  cell("ATTRIBUTES", description.attributes);
  cell("MATH FIDELITY", description.fidelity);
  cell("CORE COUNT", whole_of(ops.cores[row]));
  cell("HOST START TS", whole_of(ops.host_start_ns[row]));
  cell("HOST END TS", whole_of(ops.host_end_ns[row]));
  cell("HOST DURATION [ns]", whole_of(length_of({ops.host_start_ns[row], ops.host_end_ns[row]})));
  cell("DEVICE FW START CYCLE", whole_of(ops.firmware(row).begin_cycle));
  cell("DEVICE FW END CYCLE", whole_of(ops.firmware(row).end_cycle));
  cell("OP TO OP LATENCY [ns]", ns(ops.gap_cycles[row]));
  cell("OP TO OP LATENCY BR/NRISC START [ns]", ns(ops.mover_gap_cycles[row]));
  cell("DEVICE FW DURATION [ns]", ns(length_of(ops.firmware(row))));
  cell("DEVICE KERNEL DURATION [ns]", ns(length_of(ops.kernel(row))));
  cell("DEVICE KERNEL DURATION DM START [ns]",
       ns(length_of({ops.mover_begin_cycle[row], ops.kernel(row).end_cycle})));
  cell("DEVICE KERNEL DURATION PER CORE MIN [ns]", ns(ops.core_min_cycles[row]));
  cell("DEVICE KERNEL DURATION PER CORE MAX [ns]", ns(ops.core_max_cycles[row]));
  cell("DEVICE KERNEL DURATION PER CORE AVG [ns]", ns(ops.core_mean_cycles[row]));
  cell("DEVICE KERNEL FIRST TO LAST START [ns]", ns(ops.start_spread_cycles[row]));
  cell("DEVICE BRISC KERNEL DURATION [ns]", ns(ops.risc_kernel_cycles[0][row]));
  cell("DEVICE NCRISC KERNEL DURATION [ns]", ns(ops.risc_kernel_cycles[1][row]));
  cell("DEVICE TRISC0 KERNEL DURATION [ns]", ns(ops.risc_kernel_cycles[2][row]));
  cell("DEVICE TRISC1 KERNEL DURATION [ns]", ns(ops.risc_kernel_cycles[3][row]));
  cell("DEVICE TRISC2 KERNEL DURATION [ns]", ns(ops.risc_kernel_cycles[4][row]));
  cell("DEVICE ERISC KERNEL DURATION [ns]", ns(ops.risc_kernel_cycles[5][row]));
  cell("DEVICE COMPUTE CB WAIT FRONT [ns]", ns(ops.wait_front_cycles[row]));
  cell("DEVICE COMPUTE CB RESERVE BACK [ns]", ns(ops.reserve_back_cycles[row]));
  cell("DISPATCH TOTAL CQ CMD OP TIME [ns]", ns(ops.dispatcher_cycles[row]));
  cell("METAL TRACE ID", whole_if(ops.replay.or_zero(row) != 0, ops.trace_id.or_zero(row)));
  cell("METAL TRACE REPLAY SESSION ID", whole_of(ops.replay[row]));
  cell("PROGRAM HASH", whole_of(ops.program_hash[row]));
  cell("PROGRAM CACHE HIT",
       ops.program_hash.or_zero(row) != 0 ? (ops.is_cache_hit.or_zero(row) ? "True" : "False") : "");
  each_tensor_cell("INPUT", description.inputs, tensors.inputs, cell);
  each_tensor_cell("OUTPUT", description.outputs, tensors.outputs, cell);
}

void each_own_cell(const Ops& ops, size_t row, const Chip& chip, auto cell) {
  const OpDetails none;
  const OpDetails& details = ops.description(row).details ? *ops.description(row).details : none;
  const bool on_device = ops.kind(row) == OpKind::kDevice;
  const auto ns = [&](const auto& cycles) { return ns_cell(cycles, chip); };
  const bool declares_work = details.operations + details.moved_bytes > 0;
  cell("OPERATIONS", whole_if(declares_work, details.operations));
  cell("BYTES MOVED", whole_if(declares_work, details.moved_bytes));
  cell("DRAM BYTES", whole_if(declares_work, details.dram_bytes));
  cell("DEVICE KERNEL DURATION CORRECTED [ns]", ns(ops.corrected_cycles[row]));
  cell("PROFILER STALL [ns]", ns(ops.stall_cycles[row]));
  const Cycles flush = ops.flush_before_cycles[row];
  cell("PROFILER FLUSH [ns]", ns(flush));
  cell("OP TO OP LATENCY LESS FLUSH [ns]",
       ns(flush ? Cycles(static_cast<uint64_t>(ops.gap_cycles.or_zero(row)) - *flush) : std::nullopt));
  const auto estimate_cells = [&](std::string_view name, std::string_view error_name,
                                  const std::optional<Estimate>& estimate) {
    cell(name, estimate ? rounded_text(estimate->value) : "");
    // The bound also covers the rounding.
    cell(error_name, estimate ? rounded_text(std::ceil(estimate->error + 0.5)) : "");
  };
  estimate_cells("TIMELINE START [ns]", "TIMELINE START ERROR [ns]", ops.start_ns[row]);
  estimate_cells("DEVICE START SKEW [ns]", "DEVICE START SKEW ERROR [ns]", ops.start_skew_ns[row]);
  cell("MARKERS", whole_of(ops.markers[row]));
  cell("MARKERS LOST", whole_of(ops.lost_markers[row]));
  cell("FINDINGS", ops.findings[row]);
  cell("CHIP", on_device ? chip.arch : "");
  cell("CHIP CLOCK [MHz]", on_device ? mhz_text(chip) : "");
  cell("CHIP CORE COUNT", whole_if(on_device && chip.grid_x != 0, chip.grid_x * chip.grid_y));
  if (chip.cpu != Chip().cpu) cell("CHIP CPU", on_device ? chip.cpu : "");
}

TensorColumns tensor_columns(const Ops& ops) {
  constexpr size_t kMostTensors = 256;
  TensorColumns tensors;
  for (const OpDescription& description : ops.descriptions) {
    if (description.details)
      tensors = {std::max(tensors.inputs, description.details->inputs.size()),
                 std::max(tensors.outputs, description.details->outputs.size())};
    if (!description.cells) continue;
    for (const auto& [side, count] : {std::pair("INPUT", &tensors.inputs), {"OUTPUT", &tensors.outputs}}) {
      while (*count < kMostTensors && description.cells->contains(fmt::format("{}_{}_MEMORY", side, *count)))
        ++*count;
    }
  }
  return tensors;
}

// The columns that the table needs, and each row's cells.
class OpsLines {
 public:
  OpsLines(const Ops& ops, const Chip& chip) : ops_(ops), chip_(chip), tensors_(tensor_columns(ops)) {
    for (size_t row = 0; row < ops.size() && !has_harts_; ++row) has_harts_ = ops.harts[row].has_value();
    for (size_t row = 0; row < ops.size() && !has_bounds_; ++row)
      has_bounds_ = ops.corrected_error_cycles[row].has_value();
    each_cell(ops.size(), [&](const auto& column, std::string_view /*text*/) {
      columns_.push_back(column_name(column));
    });
  }

  const std::vector<std::string>& columns() const { return columns_; }

  // Calls take(cell) with a WholeCell or a text for each column.
  void each(size_t row, auto take) {
    const std::vector<const std::string*>& given = given_cells(ops_.description(row).cells.get());
    size_t index = 0;
    each_cell(row, [&](const auto& /*column*/, const auto& cell) {
      const std::string* text = given[index++];
      text != nullptr ? take(*text) : take(cell);
    });
  }

 private:
  void each_cell(size_t row, auto cell) const {
    each_tt_metal_cell(ops_, row, chip_, tensors_, cell);
    each_own_cell(ops_, row, chip_, cell);
    if (has_harts_) cell("HARTS", harts_text(ops_.harts.or_zero(row)));
    if (has_bounds_)
      cell("DEVICE KERNEL DURATION CORRECTED ERROR [ns]", ns_cell(ops_.corrected_error_cycles[row], chip_));
  }

  // For each column, what --expect gave for it, or null.
  const std::vector<const std::string*>& given_cells(const HostCells* cells) {
    if (cells == last_cells_ && !given_.empty()) return given_;
    last_cells_ = cells;
    given_.assign(columns_.size(), nullptr);
    for (size_t i = 0; cells != nullptr && i < columns_.size(); ++i) {
      if (const auto found = cells->find(columns_[i]); found != cells->end()) given_[i] = &found->second;
    }
    return given_;
  }

  const Ops& ops_;
  const Chip& chip_;
  TensorColumns tensors_;
  bool has_harts_ = false;
  bool has_bounds_ = false;
  std::vector<std::string> columns_;
  const HostCells* last_cells_ = nullptr;
  std::vector<const std::string*> given_;
};

// Each cell is followed by a comma.
void append_cell(fmt::memory_buffer& line, const WholeCell& cell) {
  if (const std::string_view digits = cell; !digits.empty()) line.append(digits);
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

void each_ops_csv_row(const Ops& ops, const Chip& chip,
                      const std::function<void(std::vector<std::string>)>& take) {
  OpsLines lines(ops, chip);
  take(lines.columns());
  for (size_t row = 0; row < ops.size(); ++row) {
    std::vector<std::string> cells;
    lines.each(row, [&](std::string_view cell) { cells.emplace_back(cell); });
    take(std::move(cells));
  }
}

void write_ops_csv(const std::filesystem::path& path, const Ops& ops, const Chip& chip) {
  TextFile file(path);
  OpsLines lines(ops, chip);
  fmt::memory_buffer line;
  const auto end_line = [&] {
    line[line.size() - 1] = '\n';
    file.write({line.data(), line.size()});
    line.clear();
  };
  for (const std::string& column : lines.columns()) append_cell(line, column);
  end_line();
  for (size_t row = 0; row < ops.size(); ++row) {
    lines.each(row, [&](const auto& cell) { append_cell(line, cell); });
    end_line();
  }
  file.commit();
}

}  // namespace opstamp
