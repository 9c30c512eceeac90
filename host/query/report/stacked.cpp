#include "host/query/report/stacked.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

#include "host/query/report/merge.hpp"

namespace opstamp::report {
namespace {

// Names without their suffix, between spaces.
constexpr auto kCategories = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"Compute",
     " Abs Accumulation Add AllGatherMatmul ArgMax Binary BinaryNg Conv2d Embeddings FastReduceNC "
     "GridSample GroupNorm IntImg LayerNorm MaskedBincount Matmul Maximum MinimalMatmul Minimum "
     "MoeGroupedTopk Multiply Negate OffsetCumsum OptimizedConvNew Pool2D PostCombineReduce RMSAllGather "
     "Reduce ReduceMax ReduceMin ReduceSum Relu RotaryEmbedding RotaryEmbeddingLlama SDPA "
     "ScaledDotProductAttention ScaledDotProductAttentionDecode SdpaDecode ShiftRight Softmax SparseMatmul "
     "Subtract Unary UnifiedRoutedExpertFfn UpSample Upsample "},
    {"CCL",
     " AllBroadcast AllToAll AllToAllAsync AllToAllAsyncGeneric AllToAllCombine AllToAllDispatch "
     "AllToAllDispatchMetadata Broadcast Combine Dispatch RecvAsync RecvDirectAsync ReduceToRoot "
     "SelectiveReduceCombine SendAsync SendDirectAsync SliceReshardAsync "},
    {"DM",
     " Clone Copy Halo InterleavedToSharded InterleavedToShardedPartial Move PagedUpdateCache Reshard "
     "ShardedToInterleaved ShardedToInterleavedPartial Where "},
    {"TM",
     " Concat ConcatenateHeads CreateQKVHeads FillPad Fold NLPConcatHeads NLPConcatHeadsDecode "
     "NLPCreateHeadsDecode NLPCreateQKVHeadsDecode NlpCreateHeads Pad PaddedSlice Permute Repeat Reshape "
     "ReshapeView Slice SliceWrite Split Ternary Tilize TilizeWithValPadding Transpose Typecast Untilize "
     "UntilizeWithUnpadding "},
});

std::string_view first_word(std::string_view name) { return name.substr(0, name.find(' ', 1)); }

// "dram_interleaved" from "DEV_0_DRAM_INTERLEAVED".
std::string memory_kind(std::string memory) {
  const size_t last = memory.rfind('_');
  if (last != std::string::npos && last > 0) memory.erase(0, memory.rfind('_', last - 1) + 1);
  for (char& letter : memory) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return memory;
}

void add_flops_statistics(Stack& stack, std::vector<const RatedLine*> ops) {
  std::erase_if(ops, [](const RatedLine* op) { return !op->flops_percent; });
  if (ops.empty()) return;
  double sum = 0;
  double weighted_sum = 0;
  double time_ns = 0;
  for (const RatedLine* op : ops) {
    sum += *op->flops_percent;
    weighted_sum += *op->flops_percent * *op->time_ns;
    time_ns += *op->time_ns;
  }
  const auto count = static_cast<double>(ops.size());
  stack.least = std::ranges::min(ops, {}, &RatedLine::flops_percent)->flops_percent;
  stack.most = std::ranges::max(ops, {}, &RatedLine::flops_percent)->flops_percent;
  stack.mean = sum / count;
  stack.weighted_mean = weighted_sum / time_ns;
  double squares = 0;
  for (const RatedLine* op : ops) squares += std::pow(*op->flops_percent - *stack.mean, 2);
  if (ops.size() > 1) stack.deviation = std::sqrt(squares / (count - 1));
}

}  // namespace

std::string_view category_of(const RatedLine& op) {
  if (op.kind() == OpKind::kHost) return "Host";
  std::string_view name = first_word(op.name());
  for (const std::string_view suffix : {"Operation", "Op", "Device"}) {
    if (name.ends_with(suffix)) name.remove_suffix(suffix.size());
  }
  const std::string word = fmt::format(" {} ", name);
  for (const auto& [category, names] : kCategories) {
    if (contains(names, word)) return category;
  }
  return is_collective(name) ? "CCL" : "Other";
}

std::string stack_name(const RatedLine& op, GroupBy group_by) {
  if (group_by == GroupBy::kCategory) return std::string(category_of(op));
  if (group_by == GroupBy::kOp || op.input(0).memory.empty()) return std::string(first_word(op.name()));
  return fmt::format("{} (in0:{})", first_word(op.name()), memory_kind(op.input(0).memory));
}

std::vector<Stack> stack_ops(const std::vector<RatedLine>& ops, GroupBy group_by, bool by_device) {
  std::map<std::pair<std::string, Count>, std::vector<const RatedLine*>> groups;
  std::map<Count, double> device_ns;
  for (const RatedLine& op : ops) {
    if (!op.is_op()) continue;
    const Count device = by_device ? op.device : std::nullopt;
    groups[{stack_name(op, group_by), device}].push_back(&op);
    device_ns[device] += op.time_ns.value_or(0);
  }
  std::vector<Stack> stacks;
  for (const auto& [key, members] : groups) {
    Stack stack{key.first, key.second, std::string(category_of(*members.front())), members.size()};
    for (const RatedLine* op : members) stack.time_ns += op->time_ns.value_or(0);
    stack.percent = percent_of(stack.time_ns, device_ns[stack.device]).value_or(0);
    add_flops_statistics(stack, members);
    stacks.push_back(std::move(stack));
  }
  std::ranges::stable_sort(stacks, std::greater(), &Stack::time_ns);
  return stacks;
}

}  // namespace opstamp::report
