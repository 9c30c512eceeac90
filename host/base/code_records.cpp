#include "host/base/code_records.hpp"

#include <algorithm>

#include "host/base/varints.hpp"

namespace opstamp {
namespace {

// A row says in a mask which of these follow. `execute` is XORed with `instructions`, which it mostly equals.
constexpr size_t kCostFields = kCauses.size() + 1;

std::vector<CodeCosts::Node> unpack_tree(Varints& in) {
  std::vector<CodeCosts::Node> nodes(in.take_count());
  for (size_t place = 0; place < nodes.size(); ++place) {
    nodes[place].parent = in.take(place);
    nodes[place].item = in.take(UINT32_MAX);
  }
  return nodes;
}

CodeCost unpack_cost(Varints& in) {
  CodeCost cost{.instructions = in.take()};
  const uint64_t mask = in.take((1U << kCostFields) - 1);
  for (size_t i = 0; i < kCauses.size(); ++i) cost.causes[i] = (mask >> i & 1) != 0 ? in.take() : 0;
  cost[Cause::kExecute] ^= cost.instructions;
  if (mask >> kCauses.size() != 0) cost.entries = in.take();
  return cost;
}

}  // namespace

std::string pack(const CodeCosts& costs) {
  std::string bytes;
  const auto put = [&](uint64_t number) { put_varint(bytes, number); };
  for (const auto* tree : {&costs.stacks, &costs.zones}) {
    put(tree->size());
    for (const CodeCosts::Node& node : *tree) {
      put(node.parent);
      put(node.item);
    }
  }
  put(costs.rows.size());
  for (const CodeCosts::Row& row : costs.rows) {
    std::array<uint64_t, kCostFields> fields{};
    std::ranges::copy(row.cost.causes, fields.begin());
    fields.front() ^= row.cost.instructions;
    fields.back() = row.cost.entries;
    uint64_t mask = 0;
    for (size_t i = 0; i < fields.size(); ++i) mask |= fields[i] != 0 ? 1U << i : 0;
    for (const uint64_t number :
         std::array<uint64_t, 5>{row.stack, row.zone, row.instruction, row.cost.instructions, mask})
      put(number);
    for (const uint64_t field : fields) {
      if (field != 0) put(field);
    }
  }
  return bytes;
}

CodeCosts unpack_costs(std::string_view bytes) {
  Varints in(bytes);
  CodeCosts costs;
  costs.stacks = unpack_tree(in);
  costs.zones = unpack_tree(in);
  for (size_t left = in.take_count(); left > 0; --left) {
    CodeCosts::Row& row = costs.rows.emplace_back();
    row.stack = in.take(costs.stacks.size());
    row.zone = in.take(costs.zones.size());
    row.instruction = in.take(UINT32_MAX);
    row.cost = unpack_cost(in);
  }
  return costs;
}

}  // namespace opstamp
