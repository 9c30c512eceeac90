#include "host/query/report/sheet_ops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>
#include <utility>

#include "host/base/text.hpp"
#include "host/ingest/csv/ops_sheet.hpp"

namespace opstamp::report {
namespace {

using SheetRow = std::vector<std::string>;

constexpr std::array kChipColumns{
    "DEVICE ARCH", "AVAILABLE WORKER CORE COUNT", "CHIP CLOCK [MHz]", "CHIP", "CHIP CORE COUNT", "CHIP CPU"};
constexpr std::array kClockColumns{"DEVICE FW START CYCLE", "DEVICE FW END CYCLE", "DEVICE FW DURATION [ns]"};
constexpr auto kTextColumns =
    std::to_array<std::pair<const char*, std::string Op::*>>({{"OP CODE", &Op::name},
                                                              {"ATTRIBUTES", &Op::attributes},
                                                              {"MATH FIDELITY", &Op::fidelity},
                                                              {"METAL TRACE REPLAY SESSION ID", &Op::replay},
                                                              {"FINDINGS", &Op::findings}});
constexpr auto kCountColumns = std::to_array<std::pair<const char*, Count Op::*>>(
    {{"GLOBAL CALL COUNT", &Op::call_count}, {"DEVICE ID", &Op::device}, {"CORE COUNT", &Op::cores}});
constexpr auto kNumberColumns = std::to_array<std::pair<const char*, Number Op::*>>(
    {{"HOST START TS", &Op::host_start_ns},
     {"HOST DURATION [ns]", &Op::host_ns},
     {"DEVICE KERNEL DURATION [ns]", &Op::time_ns},
     {"OP TO OP LATENCY [ns]", &Op::gap_ns},
     {"DEVICE KERNEL DURATION PER CORE MAX [ns]", &Op::core_max_ns},
     {"DEVICE KERNEL DURATION PER CORE AVG [ns]", &Op::core_mean_ns},
     {"OPERATIONS", &Op::operations},
     {"DRAM BYTES", &Op::dram_bytes}});
constexpr auto kOperandColumns = std::to_array<std::pair<const char*, Operand Op::*>>(
    {{"INPUT_0", &Op::input0}, {"INPUT_1", &Op::input1}, {"OUTPUT_0", &Op::output}});

Op::Type type_of(std::string_view name, std::string_view op_type) {
  const std::string type = in_capitals(op_type);
  if (type == "SIGNPOST") return Op::Type::kSignpost;
  const bool is_host = type == "PYTHON_FALLBACK" || type == "TT_DNN_CPU" || contains(name, "(torch)");
  return is_host ? Op::Type::kHost : Op::Type::kDevice;
}

// Calls fill(op, column, row) for each row, unless the sheet lacks the column.
void each_cell_of(const OpsSheet& sheet, std::string_view name, std::span<Op> ops, auto fill) {
  const SheetColumn column(sheet, name);
  for (size_t i = 0; column.exists() && i < ops.size(); ++i) fill(ops[i], column, sheet.rows[i]);
}

void read_operand(const OpsSheet& sheet, const std::string& prefix, Operand Op::*field, std::span<Op> ops) {
  std::vector<SheetColumn> axes;
  for (const char axis : {'W', 'Z', 'Y', 'X'}) {
    const SheetColumn padded(sheet, fmt::format("{}_{}_PAD[LOGICAL]", prefix, axis));
    axes.push_back(padded.exists() ? padded : SheetColumn(sheet, fmt::format("{}_{}", prefix, axis)));
  }
  const auto shape_in = [&](const SheetRow& row) -> std::optional<std::array<double, 4>> {
    std::array<double, 4> shape{};
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      const std::string_view cell = axes[axis].text(row);
      const Count size = parse_count(cell.substr(0, cell.find('[')), false);
      if (!size) return std::nullopt;
      shape.at(axis) = static_cast<double>(*size);
    }
    return shape;
  };
  const SheetColumn type(sheet, prefix + "_DATATYPE");
  const SheetColumn memory(sheet, prefix + "_MEMORY");
  for (size_t i = 0; i < ops.size(); ++i) {
    const SheetRow& row = sheet.rows[i];
    ops[i].*field = {shape_in(row), in_capitals(type.text(row)), in_capitals(memory.text(row))};
  }
}

// tt-metal puts the device in an id's low bits, since April 2025.
void find_launches(std::vector<Op>& ops) {
  constexpr uint64_t kDeviceBits = 10;
  const bool holds_device = std::ranges::all_of(ops, [](const Op& op) {
    return op.type != Op::Type::kDevice || !op.call_count ||
           *op.call_count % (uint64_t{1} << kDeviceBits) == op.device;
  });
  for (Op& op : ops) {
    if (op.type == Op::Type::kDevice)
      op.launch = op.call_count.value_or(0) >> (holds_device ? kDeviceBits : 0);
  }
}

std::string_view first_cell_in(const OpsSheet& sheet, std::string_view name) {
  const SheetColumn column(sheet, name);
  for (const SheetRow& row : sheet.rows) {
    if (!column.text(row).empty()) return column.text(row);
  }
  return {};
}

// A row gives its firmware's span both in cycles and in ns. The longest is the least rounded.
std::pair<const SheetRow*, Number> implied_clock_mhz(const OpsSheet& sheet) {
  const SheetColumn begin(sheet, kClockColumns[0]);
  const SheetColumn end(sheet, kClockColumns[1]);
  const SheetColumn duration(sheet, kClockColumns[2]);
  std::pair<const SheetRow*, Number> best;
  double longest_ns = 100;
  for (const SheetRow& row : sheet.rows) {
    const Count first = begin.count(row);
    const Count last = end.count(row);
    const double ns = duration.number(row).value_or(0);
    if (!first || !last || *last <= *first || ns <= longest_ns) continue;
    longest_ns = ns;
    best = {&row, 1000 * static_cast<double>(*last - *first) / ns};
  }
  return best;
}

void read_cells(const OpsSheet& sheet, std::span<Op> ops) {
  for (const auto& text : kTextColumns) {
    each_cell_of(sheet, text.first, ops,
                 [&](Op& op, auto& column, auto& row) { op.*text.second = plain_name(column.text(row)); });
  }
  for (const auto& count : kCountColumns) {
    each_cell_of(sheet, count.first, ops,
                 [&](Op& op, auto& column, auto& row) { op.*count.second = column.count(row); });
  }
  for (const auto& number : kNumberColumns) {
    each_cell_of(sheet, number.first, ops,
                 [&](Op& op, auto& column, auto& row) { op.*number.second = column.number(row); });
  }
  for (const auto& [prefix, field] : kOperandColumns) read_operand(sheet, prefix, field, ops);
  const SheetColumn type(sheet, "OP TYPE");
  for (size_t i = 0; i < ops.size(); ++i) ops[i].type = type_of(ops[i].name, type.text(sheet.rows[i]));
}

// Keeps only the cells that chip_in() reads, since parts may differ in their other columns.
void add_chip_rows(const OpsSheet& part, OpsSheet& kept) {
  kept.columns.assign(kChipColumns.begin(), kChipColumns.end());
  kept.columns.insert(kept.columns.end(), kClockColumns.begin(), kClockColumns.end());
  SheetRow& cells = kept.rows.emplace_back();
  for (const char* name : kChipColumns) cells.emplace_back(first_cell_in(part, name));
  const SheetRow* longest = implied_clock_mhz(part).first;
  for (const char* name : kClockColumns)
    cells.emplace_back(longest != nullptr ? SheetColumn(part, name).text(*longest) : "");
}

}  // namespace

std::vector<std::string> SheetOps::columns() {
  std::vector<std::string> names{"OP TYPE"};
  names.insert(names.end(), kChipColumns.begin(), kChipColumns.end());
  names.insert(names.end(), kClockColumns.begin(), kClockColumns.end());
  for (const auto& column : kTextColumns) names.emplace_back(column.first);
  for (const auto& column : kCountColumns) names.emplace_back(column.first);
  for (const auto& column : kNumberColumns) names.emplace_back(column.first);
  for (const auto& operand : kOperandColumns) {
    for (const char* suffix : {"W", "Z", "Y", "X", "W_PAD[LOGICAL]", "Z_PAD[LOGICAL]", "Y_PAD[LOGICAL]",
                               "X_PAD[LOGICAL]", "DATATYPE", "MEMORY"})
      names.push_back(fmt::format("{}_{}", operand.first, suffix));
  }
  return names;
}

void SheetOps::add(const OpsSheet& part) {
  add_chip_rows(part, chip_rows_);
  ops_.resize(ops_.size() + part.rows.size());
  read_cells(part, std::span(ops_).last(part.rows.size()));
}

std::vector<Op> SheetOps::take_ops(uint64_t first_id) {
  for (Op& op : ops_) op.id = first_id++;
  find_launches(ops_);
  return std::move(ops_);
}

std::vector<Op> ops_in(const OpsSheet& sheet, uint64_t first_id) {
  SheetOps read;
  read.add(sheet);
  return read.take_ops(first_id);
}

ChipFacts chip_in(const OpsSheet& sheet) {
  const auto first_cell = [&](std::string_view name) { return first_cell_in(sheet, name); };
  ChipFacts chip{std::string(first_cell("DEVICE ARCH")),
                 parse_number(first_cell("AVAILABLE WORKER CORE COUNT"), false),
                 parse_number(first_cell("CHIP CLOCK [MHz]"), false)};
  if (chip.arch.empty()) chip.arch = first_cell("CHIP");
  if (chip.arch == Chip().arch) chip.workers = parse_number(first_cell("CHIP CORE COUNT"), false);
  chip.cpu = first_cell("CHIP CPU");
  if (!chip.clock_mhz) chip.clock_mhz = implied_clock_mhz(sheet).second;
  return chip;
}

}  // namespace opstamp::report
