#include "host/compat/ops/report_lines.hpp"

#include <algorithm>

#include "host/ingest/csv/table_reader.hpp"

namespace opstamp::report {
namespace {

void copy_worked_out(const auto& from, auto& to) {
  to.id = from.id;
  to.file = from.file;
  to.launch = from.launch;
  to.device = from.device;
  to.cores = from.cores;
  to.time_ns = from.time_ns;
  to.gap_ns = from.gap_ns;
  to.balance = from.balance;
  to.label = from.label;
  to.bound = from.bound;
  to.total_percent = from.total_percent;
  to.time_percent = from.time_percent;
  to.dram_gb_per_s = from.dram_gb_per_s;
  to.dram_percent = from.dram_percent;
  to.tflops = from.tflops;
  to.flops_percent = from.flops_percent;
  to.is_matmul = from.is_matmul;
  to.is_dram_sharded = from.is_dram_sharded;
  to.inner_block = from.inner_block;
  to.subblock_height = from.subblock_height;
  to.subblock_width = from.subblock_width;
  to.advice = from.advice;
}

Operand operand_of(const OpTensor& tensor) { return {tensor.shape(), tensor.type, tensor.memory}; }

OpTensor tensor_of(const Operand& operand) {
  OpTensor tensor{.type = operand.type, .memory = operand.memory};
  if (operand.shape)
    std::ranges::transform(*operand.shape, tensor.padded.begin(),
                           [](double size) { return static_cast<uint64_t>(size); });
  return tensor;
}

}  // namespace

Op op_of(const RatedLine& line) {
  const Ops& ops = *line.ops;
  const size_t row = line.row;
  const OpDescription& description = line.description();
  Op op{.type = static_cast<Op::Type>(line.kind()),
        .name = line.name(),
        .call_count = line.op_id(),
        .replay = ops.replay[row] ? std::to_string(ops.replay.or_zero(row)) : "",
        .host_start_ns = ops.listed_start_ns[row] ? ops.listed_start_ns[row] : Number(ops.host_start_ns[row]),
        .host_ns = ops.host_ns[row],
        .core_max_ns = ops.core_max_ns[row],
        .core_mean_ns = ops.core_mean_ns[row],
        .attributes = description.attributes,
        .fidelity = description.fidelity,
        .input0 = operand_of(line.input(0)),
        .input1 = operand_of(line.input(1)),
        .output = operand_of(line.output()),
        .operations = description.operations,
        .dram_bytes = description.dram_bytes,
        .findings = line.findings(),
        .spread = line.spread()};
  copy_worked_out(line, op);
  return op;
}

OpReport lines_for(std::span<const Op> ops) {
  const auto table = std::make_shared<Ops>();
  OpReport report{{table}};
  for (const Op& op : ops) {
    const size_t row = table->append(static_cast<OpKind>(op.type), op.name);
    table->op_id.set(row, op.call_count);
    table->cores.set(row, op.cores);
    table->replay.set(row, parse_count(op.replay, false));
    table->findings.set(row, op.findings);
    table->listed_start_ns.set(row, op.host_start_ns);
    table->host_ns.set(row, op.host_ns);
    table->core_max_ns.set(row, op.core_max_ns);
    table->core_mean_ns.set(row, op.core_mean_ns);
    table->descriptions.push_back({op.attributes,
                                   op.fidelity,
                                   {tensor_of(op.input0), tensor_of(op.input1)},
                                   {tensor_of(op.output)},
                                   op.operations,
                                   op.dram_bytes});
    table->described_by.set(row, &table->descriptions.back());
    RatedLine& line = report.ops.emplace_back(RatedLine{{table.get(), row}});
    copy_worked_out(op, line);
    if (op.spread) line.merged = std::make_shared<Merged>(Merged{op.spread, op.findings});
  }
  return report;
}

}  // namespace opstamp::report
