#include "host/compat/ops/diff.hpp"

#include "host/ingest/csv/table_reader.hpp"

namespace opstamp {
namespace {

ComparedSide compared_side(const DiffSide& side) {
  const auto table = std::make_shared<Ops>();
  ComparedSide result{side.file,         table,      {}, side.zones, side.ns_per_cycle, side.ids_checked,
                      side.lost_markers, side.errors};
  for (const DiffOp& op : side.ops) {
    const size_t row = table->append(OpKind::kDevice, op.name);
    table->op_id.set(row, parse_count(op.id, false));
    table->device.set(row, op.device);
    table->kernel_ns.set(row, op.kernel_ns);
    result.ops.push_back({table.get(), row, op.name, op.shape, op.settings, op.zones});
  }
  return result;
}

}  // namespace

DiffSide read_side(const std::filesystem::path& path, const InputOptions& options) {
  const ComparedSide side = load_side(path, options);
  DiffSide result{side.file,         {},         side.zones, side.ns_per_cycle, side.ids_checked,
                  side.lost_markers, side.errors};
  for (const ComparedOp& op : side.ops)
    result.ops.push_back({op.name, op.shape, op.id(), op.device(), op.settings, op.kernel_ns(), op.zones});
  return result;
}

Matching match_ops(const DiffSide& base, const DiffSide& next) {
  return match_ops(compared_side(base), compared_side(next));
}

Comparison compare(const DiffSide& base, const DiffSide& next, const Gate& gate) {
  return compare(compared_side(base), compared_side(next), gate);
}

}  // namespace opstamp
