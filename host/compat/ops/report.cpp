#include "host/compat/ops/report.hpp"

#include <fmt/core.h>
#include <algorithm>

#include "host/compat/ops/op_rows.hpp"
#include "host/compat/ops/report_lines.hpp"
#include "host/compat/zones/figures.hpp"
#include "host/query/report/advice.hpp"
#include "host/query/report/merge.hpp"
#include "host/query/report/rates.hpp"
#include "host/render/report/render.hpp"

namespace opstamp::report {
namespace {

// As they are before they are rated.
std::vector<Op> unrated_ops(const std::vector<Line>& lines) {
  std::vector<Op> ops;
  ops.reserve(lines.size());
  for (const Line& line : lines) ops.push_back(op_of({line, std::nullopt, line.ops->cores[line.row]}));
  return ops;
}

std::vector<Line> plain_lines(const OpReport& report) { return {report.ops.begin(), report.ops.end()}; }

// The op that a line of `report` came from, with what merging has made of it.
Op merged_op(const Line& line, const OpReport& report) {
  RatedLine merged = report.ops[line.row];
  static_cast<Line&>(merged) = line;
  return op_of(merged);
}

void copy_totals(const auto& from, auto& to) {
  to.sources = from.sources;
  to.warnings = from.warnings;
  to.time_ns = from.time_ns;
  to.gap_ns = from.gap_ns;
  to.stacks = from.stacks;
  to.stacks_by_device = from.stacks_by_device;
  to.advice = from.advice;
}

OpReport op_report(const Report& report) {
  OpReport result = lines_for(report.ops);
  copy_totals(report, result);
  return result;
}

}  // namespace

std::vector<Op> ops_in(const OpsSheet& sheet, uint64_t first_id) {
  return unrated_ops(lines_of(ops_of(sheet), first_id));
}

ChipFacts chip_in(const OpsSheet& sheet) { return ops_of(sheet).chip; }

std::vector<std::string> SheetOps::columns() {
  std::vector<std::string> names{"OP TYPE",
                                 "DEVICE ARCH",
                                 "AVAILABLE WORKER CORE COUNT",
                                 "CHIP CLOCK [MHz]",
                                 "CHIP",
                                 "CHIP CORE COUNT",
                                 "CHIP CPU",
                                 "DEVICE FW START CYCLE",
                                 "DEVICE FW END CYCLE",
                                 "DEVICE FW DURATION [ns]",
                                 "OP CODE",
                                 "ATTRIBUTES",
                                 "MATH FIDELITY",
                                 "METAL TRACE REPLAY SESSION ID",
                                 "FINDINGS",
                                 "GLOBAL CALL COUNT",
                                 "DEVICE ID",
                                 "CORE COUNT",
                                 "HOST START TS",
                                 "HOST DURATION [ns]",
                                 "DEVICE KERNEL DURATION [ns]",
                                 "OP TO OP LATENCY [ns]",
                                 "DEVICE KERNEL DURATION PER CORE MAX [ns]",
                                 "DEVICE KERNEL DURATION PER CORE AVG [ns]",
                                 "OPERATIONS",
                                 "DRAM BYTES"};
  for (const char* operand : {"INPUT_0", "INPUT_1", "OUTPUT_0"}) {
    for (const char* suffix : {"W", "Z", "Y", "X", "W_PAD[LOGICAL]", "Z_PAD[LOGICAL]", "Y_PAD[LOGICAL]",
                               "X_PAD[LOGICAL]", "DATATYPE", "MEMORY"})
      names.push_back(fmt::format("{}_{}", operand, suffix));
  }
  return names;
}

void SheetOps::add(const OpsSheet& part) {
  const Ops ops = ops_of(part);
  std::ranges::move(unrated_ops(lines_of(ops, 0)), std::back_inserter(ops_));
  if (chip_.arch.empty()) chip_.arch = ops.chip.arch;
  if (chip_.cpu.empty()) chip_.cpu = ops.chip.cpu;
  if (!chip_.workers) chip_.workers = ops.chip.workers;
  if (!chip_.clock_mhz) chip_.clock_mhz = ops.chip.clock_mhz;
}

std::vector<Op> SheetOps::take_ops(uint64_t first_id) {
  // Whether ids hold their devices depends on all the parts.
  Ops all;
  for (const Op& op : ops_) {
    const size_t row = all.append(static_cast<OpKind>(op.type), "");
    all.op_id.set(row, op.call_count);
    all.device.set(row, op.device);
  }
  for (const Line& line : lines_of(all, first_id)) {
    ops_[line.row].id = line.id;
    ops_[line.row].launch = line.launch;
  }
  return std::move(ops_);
}

size_t Report::errors() const { return OpReport{.sources = sources}.errors(); }

std::vector<Op> add_source(Report& report, const Input& input, const BalanceSink& balances,
                           const Options& options) {
  uint64_t first_id = kFirstRowId;
  for (const Source& source : report.sources) first_id += source.rows;
  const Loaded loaded = loaded_of(input);
  std::vector<Op> ops = unrated_ops(lines_in_order(loaded, options, first_id, report.sources.size()));
  for (size_t i = 0; i < input.rows.size(); ++i) {
    if (ops[i].type == Op::Type::kDevice)
      ops[i].balance = balances.find(input.rows[i].serial, input.rows[i].device);
  }
  report.sources.push_back(describe_source(loaded, options, report.warnings));
  return ops;
}

Report build_report(const std::vector<std::filesystem::path>& inputs, const Options& options) {
  const OpReport made = make_report(inputs, options);
  Report report;
  copy_totals(made, report);
  std::ranges::transform(made.ops, std::back_inserter(report.ops), op_of);
  return report;
}

void rate(Op& op, const Peaks& peaks) {
  OpReport one = lines_for({&op, 1});
  rate(one.ops[0], peaks);
  op = op_of(one.ops[0]);
}

std::string precision_of(const Op& op) { return precision_of(lines_for({&op, 1}).ops[0]); }
std::vector<std::string> advise_on_op(const Op& op, const Peaks& peaks) {
  return advise_on_op(lines_for({&op, 1}).ops[0], peaks);
}
std::vector<std::string> advise_on_run(const std::vector<Op>& ops) {
  return advise_on_run(lines_for(ops).ops);
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): as released
std::vector<Op> merge_devices(std::vector<Op> ops) {
  const OpReport all = lines_for(ops);
  std::vector<Op> merged;
  for (const Line& line : merge_devices(plain_lines(all))) merged.push_back(merged_op(line, all));
  return merged;
}

std::vector<std::vector<size_t>> group_launches(const std::vector<Op>& ops) {
  return group_launches(plain_lines(lines_for(ops)));
}

// NOLINTNEXTLINE(performance-unnecessary-value-param): as released
Op merge_group(std::vector<Op> members) {
  const OpReport all = lines_for(members);
  return merged_op(merge_group(plain_lines(all)), all);
}

std::string cut_window(std::vector<Op>& ops, const WindowOptions& options) {
  const OpReport all = lines_for(ops);
  std::vector<Line> lines = plain_lines(all);
  std::string window = cut_window(lines, options);
  if (!lines.empty()) ops.erase(ops.begin(), ops.begin() + static_cast<std::ptrdiff_t>(lines.front().row));
  ops.resize(lines.size());
  return window;
}

std::string_view category_of(const Op& op) { return category_of(lines_for({&op, 1}).ops[0]); }
std::string stack_name(const Op& op, GroupBy group_by) {
  return stack_name(lines_for({&op, 1}).ops[0], group_by);
}
std::vector<Stack> stack_ops(const std::vector<Op>& ops, GroupBy group_by, bool by_device) {
  return stack_ops(lines_for(ops).ops, group_by, by_device);
}

std::string render_text(const Report& report, const TextStyle& style) {
  return render_text(op_report(report), style);
}
std::string render_notes(const Report& report, const TextStyle& style) {
  return render_notes(op_report(report), style);
}
std::string render_ops_csv(const Report& report, bool with_advice, bool with_raw_names) {
  return render_ops_csv(op_report(report), with_advice, with_raw_names);
}
std::string render_stacked_csv(const Report& report) { return render_stacked_csv(op_report(report)); }
std::string render_stacked_svg(const Report& report) { return render_stacked_svg(op_report(report)); }
std::string render_json(const Report& report) { return render_json(op_report(report)); }

}  // namespace opstamp::report
