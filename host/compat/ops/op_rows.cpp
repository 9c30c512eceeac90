#include "host/compat/ops/op_rows.hpp"

#include "host/ingest/csv/ops_reader.hpp"
#include "host/ingest/ops/appender.hpp"

namespace opstamp {
namespace {

// Calls visit(field, column) for those that are alike on both sides.
void each_nullable(auto& row, auto& ops, auto visit) {
  visit(row.host_start_ns, ops.host_start_ns);
  visit(row.host_end_ns, ops.host_end_ns);
  visit(row.shared_time, ops.shared_time);
  visit(row.firmware.begin_cycle, ops.firmware_begin_cycle);
  visit(row.firmware.end_cycle, ops.firmware_end_cycle);
  visit(row.kernel.begin_cycle, ops.kernel_begin_cycle);
  visit(row.kernel.end_cycle, ops.kernel_end_cycle);
  visit(row.mover_begin_cycle, ops.mover_begin_cycle);
  visit(row.first_to_last_start, ops.start_spread_cycles);
  visit(row.core_kernel_min, ops.core_min_cycles);
  visit(row.core_kernel_max, ops.core_max_cycles);
  visit(row.core_kernel_mean, ops.core_mean_cycles);
  visit(row.wait_front, ops.wait_front_cycles);
  visit(row.reserve_back, ops.reserve_back_cycles);
  visit(row.op_to_op, ops.gap_cycles);
  visit(row.op_to_op_movers, ops.mover_gap_cycles);
  visit(row.dispatcher, ops.dispatcher_cycles);
  visit(row.start_ns, ops.start_ns);
  visit(row.start_skew_ns, ops.start_skew_ns);
  visit(row.corrected_kernel, ops.corrected_cycles);
  visit(row.stall, ops.stall_cycles);
  visit(row.flush_after, ops.flush_after_cycles);
  visit(row.flush_before, ops.flush_before_cycles);
  for (size_t risc = 0; risc < row.risc_kernel.size(); ++risc)
    visit(row.risc_kernel.at(risc), ops.risc_kernel_cycles.at(risc));
}

// Those that only a launch has, for which a row holds 0 in place of null.
void each_of_launch(auto& row, auto& ops, auto visit) {
  visit(row.serial, ops.serial);
  visit(row.device, ops.device);
  visit(row.trace_id, ops.trace_id);
  visit(row.is_cache_hit, ops.is_cache_hit);
  visit(row.core_count, ops.cores);
  visit(row.markers, ops.markers);
  visit(row.lost_markers, ops.lost_markers);
}

}  // namespace

std::vector<OpRow> rows_of(const Ops& ops) {
  std::vector<OpRow> rows(ops.size());
  for (size_t index = 0; index < rows.size(); ++index) {
    OpRow& row = rows[index] = {.order = ops.order.or_zero(index),
                                .type = static_cast<OpRow::Type>(ops.kind(index)),
                                .name = ops.name[index],
                                .op_id = static_cast<OpId>(ops.op_id.or_zero(index)),
                                .replay = static_cast<uint32_t>(ops.replay.or_zero(index)),
                                .program_hash = ops.program_hash.or_zero(index),
                                .details = ops.description(index).details,
                                .host_cells = ops.description(index).cells,
                                .findings = ops.findings[index]};
    each_nullable(row, ops, [&](auto& field, const auto& column) { field = column[index]; });
    each_of_launch(row, ops, [&](auto& field, const auto& column) { field = column.or_zero(index); });
  }
  return rows;
}

Ops ops_of(std::span<const OpRow> rows, const Chip& chip) {
  Ops ops;
  OpDescriber describer(ops);
  for (const OpRow& row : rows) {
    const size_t index = ops.append(static_cast<OpKind>(row.type), row.name);
    const auto set = [&](const auto& field, auto& column) { column.set(index, field); };
    each_nullable(row, ops, set);
    set(row.order, ops.order);
    set(row.findings, ops.findings);
    if (row.replay != 0) set(row.replay, ops.replay);
    if (row.program_hash != 0) set(row.program_hash, ops.program_hash);
    if (row.type == OpRow::Type::kSignpost) continue;
    if (row.type == OpRow::Type::kDevice) each_of_launch(row, ops, set);
    set(value_of(row.op_id), ops.op_id);
    describer.describe(index, row.details.get(), row.host_cells);
  }
  set_chip(ops, chip);
  return ops;
}

Ops ops_of(const OpsSheet& sheet) {
  Ops ops;
  OpsCsvReader reader(sheet.columns, false, ops);
  for (const std::vector<std::string>& row : sheet.rows)
    reader.append(std::vector<std::string_view>(row.begin(), row.end()));
  reader.finish();
  return ops;
}

Loaded loaded_of(const Input& input) {
  Loaded loaded;
  loaded.file = input.file;
  loaded.kind = input.kind;
  loaded.profile = input.profile;
  loaded.ops = input.kind == InputKind::kOpsCsv ? ops_of(input.read_sheet)
                                                : ops_of(input.rows, input.profile.run.chip);
  if (input.kind == InputKind::kOpsCsv) add_listed_findings(loaded.ops, loaded.profile);
  if (input.kind == InputKind::kCapture) loaded.ops.chip.dram_banks = dram_banks(input.profile.run.chip);
  return loaded;
}

}  // namespace opstamp
