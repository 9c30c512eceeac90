#include "host/query/report/line.hpp"

#include <algorithm>

namespace opstamp::report {
namespace {

const OpTensor& tensor_at(const std::vector<OpTensor>& tensors, size_t index) {
  static const OpTensor kNone;
  return index < tensors.size() ? tensors[index] : kNone;
}

void find_launches(std::vector<Line>& lines) {
  const bool holds_device = std::ranges::all_of(lines, [](const Line& line) {
    const Count id = line.op_id();
    return line.kind() != OpKind::kDevice || !id || *id % (uint64_t{1} << kDeviceBitsOfId) == line.device;
  });
  for (Line& line : lines) {
    if (line.kind() == OpKind::kDevice)
      line.launch = line.op_id().value_or(0) >> (holds_device ? kDeviceBitsOfId : 0);
  }
}

}  // namespace

const OpTensor& Line::input(size_t index) const { return tensor_at(description().inputs, index); }
const OpTensor& Line::output() const { return tensor_at(description().outputs, 0); }

std::string reference_to(const Line& line) {
  const Count id = line.op_id();
  return id ? "op " + std::to_string(*id) : "row " + std::to_string(line.id);
}

std::vector<Line> lines_of(const Ops& ops, uint64_t first_id, size_t file) {
  std::vector<Line> lines;
  lines.reserve(ops.size());
  for (size_t row = 0; row < ops.size(); ++row) {
    if (ops.is_recording[row]) continue;
    lines.push_back(
        {&ops, row, first_id + row, file, 0, ops.device[row], ops.kernel_ns[row], ops.gap_ns[row]});
  }
  find_launches(lines);
  return lines;
}

}  // namespace opstamp::report
