#include "host/query/report/rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "host/base/numbers.hpp"
#include "host/base/text.hpp"

namespace opstamp::report {
namespace {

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

Number elements_of(const OpTensor& tensor) {
  const auto shape = tensor.shape();
  return shape ? Number((*shape)[kW] * (*shape)[kZ] * (*shape)[kY] * (*shape)[kX]) : std::nullopt;
}

Number bytes_in_dram(const OpTensor& tensor, const Number& elements) {
  if (tensor.memory.empty()) return std::nullopt;
  if (!contains(tensor.memory, "DRAM")) return 0;
  const size_t digit = std::min(tensor.type.find_first_of("0123456789"), tensor.type.size());
  const Count bits = leading_count(std::string_view(tensor.type).substr(digit));
  return bits && elements ? Number(*elements * static_cast<double>(*bits) / 8) : std::nullopt;
}

// What follows "'name': '" or "name=", where that is a whole name.
std::string_view value_of_attribute(std::string_view attributes, std::string_view name) {
  for (size_t at = 0; (at = attributes.find(name, at + 1)) != std::string_view::npos;) {
    const char before = attributes[at - 1];
    const std::string_view rest = attributes.substr(at + name.size());
    if (before == '_' || std::isalnum(static_cast<unsigned char>(before)) != 0 ||
        rest.find_first_of("='\"") != 0)
      continue;
    return rest.substr(std::min(rest.size(), rest.find_first_not_of("='\": ")));
  }
  return "";
}

bool flag_in(std::string_view attributes, std::string_view name, bool otherwise) {
  const std::string_view value = value_of_attribute(attributes, name);
  return value.empty() ? otherwise : in_capitals(value.substr(0, 4)) == "TRUE" || value.starts_with('1');
}

// A minimal matmul's config has other names than a program config.
Count block_size_in(std::string_view attributes, std::string_view name, std::string_view minimal_name) {
  const Count size = leading_count(value_of_attribute(attributes, name));
  return size ? size : leading_count(value_of_attribute(attributes, minimal_name));
}

struct Work {
  Number operations;
  Number dram_bytes;
  Number cores;  // whose peak it is held against
};

Number cores_of_op(const RatedLine& op) {
  return op.cores ? Number(static_cast<double>(*op.cores)) : std::nullopt;
}

// Of a sparse matmul's pairs of matrices, how many there are and how many are multiplied.
std::pair<double, Number> sparse_batches(std::string_view attributes, double left, double right,
                                         const Count& active_experts) {
  const bool left_is_sparse = flag_in(attributes, "is_input_a_sparse", false);
  const bool right_is_sparse = flag_in(attributes, "is_input_b_sparse", true);
  double groups = left;
  if (left_is_sparse) groups = right_is_sparse ? 1 : std::max(1.0, std::floor(left / std::max(right, 1.0)));
  const double all = left_is_sparse || right_is_sparse ? groups * right : std::max(left, right);
  if (const Count active = leading_count(value_of_attribute(attributes, "nnz")))
    return {all, static_cast<double>(*active)};
  return {all, active_experts ? Number(static_cast<double>(*active_experts) * groups) : std::nullopt};
}

Work describe_matmul(RatedLine& op, const Peaks& peaks, const Count& active_experts) {
  const std::string& attributes = op.description().attributes;
  op.is_matmul = true;
  op.is_dram_sharded = contains(attributes, "DRAMSharded");
  if (op.is_dram_sharded) op.cores = peaks.dram_sharded_cores;
  op.inner_block = block_size_in(attributes, "in0_block_w", "K_block_size");
  op.subblock_height = block_size_in(attributes, "out_subblock_h", "subblock_h");
  op.subblock_width = block_size_in(attributes, "out_subblock_w", "subblock_w");
  if (!op.input(0).shape() || !op.input(1).shape()) return {};
  auto left = *op.input(0).shape();
  auto right = *op.input(1).shape();
  // Older versions transpose with an op of their own, and still list the flag.
  const bool fits_as_it_is = left[kX] == right[kY];
  const auto transposed = [&](auto shape, std::string_view flag) {
    if (flag_in(attributes, flag, false)) std::swap(shape[kY], shape[kX]);
    return shape;
  };
  if (const auto a = transposed(left, "transpose_a"), b = transposed(right, "transpose_b");
      a[kX] == b[kY] || !fits_as_it_is)
    std::tie(left, right) = std::pair(a, b);
  const double m = left[kY];
  const double k = left[kX];
  const double n = right[kX];
  Number batch = std::max(left[kW], right[kW]) * std::max(left[kZ], right[kZ]);
  std::array elements{elements_of(op.input(0)), elements_of(op.input(1)), elements_of(op.output())};
  if (contains(op.name(), "SparseMatmul")) {
    const auto [all, active] =
        sparse_batches(attributes, left[kW] * left[kZ], right[kW] * right[kZ], active_experts);
    op.label += fmt::format(" active={}/{:.0f} x", active ? fmt::format("{:.0f}", *active) : "?", all);
    op.lacks_active_batches = !active;
    batch = active;
    if (active) elements = {m * k * *active, k * n * *active, m * n * *active};
  } else if (batch > 1) {
    op.label += fmt::format(" b={{{:.0f}}} x", *batch);
  }
  op.label += fmt::format(" {:.0f} x {:.0f} x {:.0f}", m, k, n);
  if (!batch) return {};
  Work work{2 * m * k * n * *batch, 0, cores_of_op(op)};
  for (const Number& bytes :
       {bytes_in_dram(op.input(0), elements[0]), bytes_in_dram(op.input(1), elements[1]),
        bytes_in_dram(op.output(), elements[2])})
    work.dram_bytes = bytes && work.dram_bytes ? Number(*work.dram_bytes + *bytes) : std::nullopt;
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

Work describe_conv(RatedLine& op) {
  op.is_conv = true;
  const std::string window = tuple_after(op.description().attributes, "window_hw=");
  const Count height = leading_count(text_after(window, "("));
  const Count width = leading_count(text_after(window, contains(window, ", ") ? ", " : ","));
  if (!height || !width || !op.input(0).shape() || !op.input(1).shape() || !op.output().shape()) return {};
  const double m = (*op.output().shape())[kY];
  const double k = (*op.input(0).shape())[kX] * static_cast<double>(*height) * static_cast<double>(*width);
  const double n = (*op.input(1).shape())[kX];
  op.label += fmt::format(" {:.0f} x {:.0f} x {:.0f}{}", m, k, n, conv_tags(op.description().attributes));
  return {2 * m * k * n, std::nullopt, cores_of_op(op)};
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

std::string short_type(const std::string& type) {
  for (const auto& [name, brief] :
       {std::pair("BFLOAT16", "BF16"), {"BFLOAT8_B", "BFP8"}, {"BFLOAT4_B", "BFP4"}, {"FLOAT32", "FP32"}}) {
    if (type == name) return brief;
  }
  return type;
}

}  // namespace

std::string limit_of(const RatedLine& op) {
  const bool by_dram = op.dram_percent >= kBoundPercent;
  const bool by_flops = op.flops_percent >= kBoundPercent;
  if (by_dram) return by_flops ? "BOTH" : "DRAM";
  if (by_flops) return "FLOP";
  return (op.dram_percent || op.dram_bytes == 0) && op.flops_percent ? "SLOW" : "";
}

void rate(RatedLine& op, const Peaks& peaks, const Count& active_experts) {
  op.cores = op.ops->cores[op.row];
  op.label = op.is_op() ? op.name() : op.name() + " (signpost)";
  if (op.kind() == OpKind::kHost) op.bound = "HOST";
  if (op.kind() != OpKind::kDevice) return;
  const Count listed_cores = op.ops->available_cores[op.row];
  op.available_cores =
      listed_cores > 0U && !peaks.is_ours ? static_cast<double>(*listed_cores) : peaks.workers;
  Work work;
  if (contains(op.name(), "Matmul")) {
    work = describe_matmul(op, peaks, active_experts);
  } else if (contains(op.name(), "Conv2d") || contains(op.name(), "OptimizedConv")) {
    work = describe_conv(op);
  } else if (contains(op.name(), "Halo")) {
    describe_halo(op);
  }
  if (op.description().operations)
    work = {op.description().operations, op.description().dram_bytes, cores_of_op(op)};
  if (!(op.time_ns > 0)) return;
  op.dram_bytes = work.dram_bytes;
  // As in tt-perf-report, a card's matmul that lives in L1 has no DRAM rate, and so no bound.
  const bool is_counted = op.description().operations.has_value();
  if (work.dram_bytes && (is_counted || *work.dram_bytes > 0))
    op.dram_gb_per_s = *work.dram_bytes / *op.time_ns;
  if (work.operations) op.tflops = *work.operations / *op.time_ns / 1000;
  op.dram_percent = percent_of(op.dram_gb_per_s, peaks.dram_gb_per_s);
  if (const Number peak = core_peak_tflops(op, peaks); peak && work.cores)
    op.flops_percent = percent_of(op.tflops, *peak * *work.cores);
  if (is_counted || (op.is_matmul && op.dram_percent)) op.bound = limit_of(op);
}

std::string precision_of(const RatedLine& op) {
  const bool multiplies = op.is_matmul || op.is_conv;
  std::string text = multiplies && !op.description().fidelity.empty() ? op.description().fidelity + " " : "";
  text += short_type(op.input(0).type);
  if (!op.input(1).type.empty()) text += (multiplies ? " x " : ", ") + short_type(op.input(1).type);
  if (!op.output().type.empty()) text += (text.empty() ? "to " : " => ") + short_type(op.output().type);
  return text;
}

}  // namespace opstamp::report
