#include <fmt/format.h>

#include "host/query/report/rates.hpp"
#include "host/render/csv/csv.hpp"
#include "host/render/report/layout.hpp"
#include "host/render/report/render.hpp"

namespace opstamp::report {
namespace {

std::string exact_cell(const Number& number) { return number ? fmt::format(FMT_COMPILE("{}"), *number) : ""; }
std::string rounded_cell(const Number& number) { return number ? fmt::format("{:.2f}", *number) : ""; }

const char* bound_analysis_of(const RatedLine& op) {
  if (op.is_matmul || op.description().operations) return "full";
  return op.is_conv ? "flops_only" : "none";
}

// each_cell(item, cell) calls cell(column, text) for each column, which keeps the header and rows in step.
template <typename Item>
std::string csv_of(const std::vector<const Item*>& items, const Item& blank, auto each_cell) {
  std::string text;
  each_cell(blank, [&](std::string_view column, const std::string& /*cell*/) { text.append(column) += ','; });
  text.back() = '\n';
  for (const Item* item : items) {
    each_cell(*item, [&](std::string_view /*column*/, const std::string& cell) { text.append(cell) += ','; });
    text.back() = '\n';
  }
  return text;
}

}  // namespace

std::string render_ops_csv(const OpReport& report, bool with_advice, bool with_raw_names) {
  const Ops none;
  return csv_of(listed_ops(report.ops, report.listing), RatedLine{{&none}},
                [&](const RatedLine& op, auto cell) {
                  cell("ID", std::to_string(op.id));
                  cell("Total %", exact_cell(op.total_percent));
                  cell("Bound", op.bound);
                  cell("OP Code", csv_text(op.label));
                  cell("Device", count_text(op.device));
                  cell("Device Time", exact_cell(in_us(op.time_ns)));
                  cell("Op-to-Op Gap", exact_cell(in_us(op.gap_ns)));
                  cell("Cores", count_text(op.cores));
                  cell("DRAM", exact_cell(op.dram_gb_per_s));
                  cell("DRAM %", exact_cell(op.dram_percent));
                  cell("FLOPs", exact_cell(op.tflops));
                  cell("FLOPs %", exact_cell(op.flops_percent));
                  cell("Math Fidelity", csv_text(precision_of(op)));
                  cell("Output Datatype", csv_text(op.output().type));
                  cell("Input 0 Datatype", csv_text(op.input(0).type));
                  cell("Input 1 Datatype", csv_text(op.input(1).type));
                  cell("DRAM Sharded", op.is_dram_sharded ? "True" : "False");
                  cell("Input 0 Memory", csv_text(op.input(0).memory));
                  cell("Inner Dim Block Size", count_text(op.inner_block));
                  cell("Output Subblock H", count_text(op.subblock_height));
                  cell("Output Subblock W", count_text(op.subblock_width));
                  cell("Global Call Count", count_text(op.op_id()));
                  if (with_advice) cell("Advice", csv_text(fmt::format("{}", fmt::join(op.advice, " • "))));
                  if (with_raw_names) cell("Raw OP Code", csv_text(op.name()));
                  cell("Sub Device ID", count_text(op.ops->sub_device[op.row]));
                  cell("Available Cores", exact_cell(op.available_cores));
                  cell("Op Category", op.is_op() ? std::string(category_of(op)) : "");
                  cell("Bound Analysis", bound_analysis_of(op));
                });
}

std::string render_stacked_csv(const OpReport& report) {
  std::vector<const Stack*> stacks;
  stacks.reserve(report.stacks.size());
  for (const Stack& stack : report.stacks) stacks.push_back(&stack);
  return csv_of(stacks, Stack(), [&](const Stack& stack, auto cell) {
    cell("Total % [%]", rounded_cell(stack.percent));
    cell("Op Code", csv_text(stack.name));
    if (report.stacks_by_device) cell("Device", count_text(stack.device));
    cell("Device Time Sum [μs]", rounded_cell(in_us(stack.time_ns)));
    cell("Op Count", std::to_string(stack.count));
    cell("Op Category", stack.category);
    cell("Min FLOPs [%]", rounded_cell(stack.least));
    cell("Max FLOPs [%]", rounded_cell(stack.most));
    cell("Mean FLOPs [%]", rounded_cell(stack.mean));
    cell("Std FLOPs [%]", rounded_cell(stack.deviation));
    cell("Weighted Mean FLOPs [%]", rounded_cell(stack.weighted_mean));
  });
}

}  // namespace opstamp::report
