#include "host/query/report/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "host/base/numbers.hpp"
#include "host/base/text.hpp"

namespace opstamp::report {
namespace {

constexpr double kBoundPercent = 65;
constexpr uint64_t kDramShardedCores = 12;
enum Axis : uint8_t { kW, kZ, kY, kX };

std::string_view text_after(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  return at == std::string_view::npos ? "" : text.substr(at + key.size());
}

Count leading_count(std::string_view text) { return exact_number<uint64_t>(leading_digits(text)); }

// "(3,3)" from "key=(3;3)". Brackets may nest.
std::string tuple_after(std::string_view text, std::string_view key) {
  std::string tuple;
  int depth = 0;
  for (const char letter : text_after(text, key)) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    tuple += letter == ';' ? ',' : letter;
    if (depth <= 0) break;
  }
  return depth == 0 && tuple.starts_with('(') ? tuple : "";
}

Number bytes_in_dram(const OpTensor& tensor) {
  if (tensor.memory.empty()) return std::nullopt;
  if (!contains(tensor.memory, "DRAM")) return 0;
  const size_t digit = std::min(tensor.type.find_first_of("0123456789"), tensor.type.size());
  const Count bits = leading_count(std::string_view(tensor.type).substr(digit));
  if (!bits || !tensor.shape()) return std::nullopt;
  const auto shape = *tensor.shape();
  return shape[kW] * shape[kZ] * shape[kY] * shape[kX] * static_cast<double>(*bits) / 8;
}

struct Work {
  Number operations;
  Number dram_bytes;
  Number cores;  // whose peak it is held against
};

Number cores_of_op(const RatedLine& op) {
  return op.cores ? Number(static_cast<double>(*op.cores)) : std::nullopt;
}

Work describe_matmul(RatedLine& op) {
  op.is_matmul = true;
  op.is_dram_sharded = contains(op.description().attributes, "DRAMSharded");
  if (op.is_dram_sharded) op.cores = kDramShardedCores;
  op.inner_block = leading_count(text_after(op.description().attributes, "in0_block_w="));
  op.subblock_height = leading_count(text_after(op.description().attributes, "out_subblock_h="));
  op.subblock_width = leading_count(text_after(op.description().attributes, "out_subblock_w="));
  if (!op.input(0).shape() || !op.input(1).shape()) return {};
  const auto left = *op.input(0).shape();
  const auto right = *op.input(1).shape();
  const double batch = std::max(left[kW], right[kW]) * std::max(left[kZ], right[kZ]);
  if (batch > 1) op.label += fmt::format(" b={{{:.0f}}} x", batch);
  op.label += fmt::format(" {:.0f} x {:.0f} x {:.0f}", left[kY], left[kX], right[kX]);
  Work work{2 * left[kY] * left[kX] * right[kX] * batch, 0, cores_of_op(op)};
  for (const OpTensor* tensor : {&op.input(0), &op.input(1), &op.output()}) {
    const Number bytes = bytes_in_dram(*tensor);
    work.dram_bytes = bytes && work.dram_bytes ? Number(*work.dram_bytes + *bytes) : std::nullopt;
  }
  return work;
}

std::string conv_tags(std::string_view attributes) {
  std::vector<std::string> tags;
  const Count height = leading_count(text_after(attributes, "per_core_out_matrix_height_ntile="));
  if (const Count block = leading_count(text_after(attributes, "act_block_h_ntiles=")))
    tags.push_back(fmt::format("ABH={}|{}", height ? std::to_string(*height) : "x", *block));
  for (const auto& [key, tag] : {std::pair("enable_act_double_buffer", "ADB"), {"_split_reader", "SR"}}) {
    if (contains(attributes, fmt::format("{}': 'true'", key))) tags.emplace_back(tag);
  }
  return tags.empty() ? "" : fmt::format(" [{}]", fmt::join(tags, " "));
}

Work describe_conv(RatedLine& op, const Peaks& peaks) {
  const std::string window = tuple_after(op.description().attributes, "window_hw=");
  const Count height = leading_count(text_after(window, "("));
  const Count width = leading_count(text_after(window, contains(window, ", ") ? ", " : ","));
  if (!height || !width || !op.input(0).shape() || !op.input(1).shape() || !op.output().shape()) return {};
  const double m = (*op.output().shape())[kY];
  const double k = (*op.input(0).shape())[kX] * static_cast<double>(*height) * static_cast<double>(*width);
  const double n = (*op.input(1).shape())[kX];
  op.label += fmt::format(" {:.0f} x {:.0f} x {:.0f}{}", m, k, n, conv_tags(op.description().attributes));
  return {2 * m * k * n, std::nullopt, peaks.workers};
}

void describe_halo(RatedLine& op) {
  for (const auto& [key, tag] : {std::pair("window_hw=", 'w'),
                                 {"stride_hw=", 's'},
                                 {"pad_hw=", 'p'},
                                 {" padding=", 'p'},
                                 {"dilation_hw=", 'd'}}) {
    if (const std::string tuple = tuple_after(op.description().attributes, key); !tuple.empty())
      op.label += fmt::format(" {}={}", tag, tuple);
  }
  const std::string_view layout = text_after(op.description().attributes, "TensorMemoryLayout::");
  if (!layout.empty()) op.label += fmt::format(" | {}", layout.substr(0, layout.find_first_of(";,)'")));
}

Number core_peak_tflops(const RatedLine& op, const Peaks& peaks) {
  if (peaks.is_ours) return peaks.core_tflops.front();
  const auto* const fidelity =
      std::ranges::find(kFidelities, in_capitals(op.description().fidelity), in_capitals);
  return fidelity == kFidelities.end() ? std::nullopt : peaks.core_tflops.at(fidelity - kFidelities.begin());
}

std::string bound_of(const RatedLine& op) {
  const bool by_dram = op.dram_percent >= kBoundPercent;
  const bool by_flops = op.flops_percent >= kBoundPercent;
  if (by_dram) return by_flops ? "BOTH" : "DRAM";
  if (by_flops) return "FLOP";
  return op.dram_percent && op.flops_percent ? "SLOW" : "";
}

std::string short_type(const std::string& type) {
  for (const auto& [name, brief] :
       {std::pair("BFLOAT16", "BF16"), {"BFLOAT8_B", "BFP8"}, {"BFLOAT4_B", "BFP4"}, {"FLOAT32", "FP32"}}) {
    if (type == name) return brief;
  }
  return type;
}

bool is_conv(const RatedLine& op) {
  return contains(op.name(), "Conv2d") || contains(op.name(), "OptimizedConv");
}

}  // namespace

void rate(RatedLine& op, const Peaks& peaks) {
  op.cores = op.ops->cores[op.row];
  op.label = op.is_op() ? op.name() : op.name() + " (signpost)";
  if (op.kind() == OpKind::kHost) op.bound = "HOST";
  if (op.kind() != OpKind::kDevice) return;
  Work work;
  if (contains(op.name(), "Matmul")) {
    work = describe_matmul(op);
  } else if (is_conv(op)) {
    work = describe_conv(op, peaks);
  } else if (contains(op.name(), "Halo")) {
    describe_halo(op);
  }
  if (op.description().operations)
    work = {op.description().operations, op.description().dram_bytes, cores_of_op(op)};
  if (!(op.time_ns > 0)) return;
  if (work.dram_bytes) op.dram_gb_per_s = *work.dram_bytes / *op.time_ns;
  if (work.operations) op.tflops = *work.operations / *op.time_ns / 1000;
  op.dram_percent = percent_of(op.dram_gb_per_s, peaks.dram_gb_per_s);
  if (const Number peak = core_peak_tflops(op, peaks); peak && work.cores)
    op.flops_percent = percent_of(op.tflops, *peak * *work.cores);
  if (op.is_matmul || op.description().operations) op.bound = bound_of(op);
}

std::string precision_of(const RatedLine& op) {
  const bool multiplies = op.is_matmul || is_conv(op);
  std::string text = multiplies && !op.description().fidelity.empty() ? op.description().fidelity + " " : "";
  text += short_type(op.input(0).type);
  if (!op.input(1).type.empty()) text += (multiplies ? " x " : ", ") + short_type(op.input(1).type);
  if (!op.output().type.empty()) text += (text.empty() ? "to " : " => ") + short_type(op.output().type);
  return text;
}

}  // namespace opstamp::report
