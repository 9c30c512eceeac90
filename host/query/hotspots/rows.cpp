#include "host/query/hotspots/rows.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/unicode.hpp"
#include "host/base/words.hpp"
#include "host/query/ops/op_filter.hpp"

namespace opstamp::hotspots {
namespace {

// Ties go by name, since the numbers of functions depend on how they were recorded.
template <typename Key, typename Value>
std::vector<Value> ranked_values(const std::map<Key, Value>& by_key, auto name_of, auto rank_of) {
  std::vector<Value> values;
  values.reserve(by_key.size());
  for (const auto& entry : by_key) values.push_back(entry.second);
  std::ranges::stable_sort(values, {}, name_of);
  std::ranges::stable_sort(values, std::greater(), rank_of);
  return values;
}

auto by_name_and_line(const CodeProfile& code) {
  return [&code](const auto& row) {
    return std::pair(code.function_name(row.function), code.line(row.line).line);
  };
}

}  // namespace

std::vector<Row> rows_of(const CallTree& tree, By by) {
  using Key = std::array<uint32_t, 3>;
  const auto key_of = [&](const CallTree::Node& node) {
    if (by == By::kFunction) return Key{node.function, tree.code().function(node.function).line, 0};
    return Key{node.function, node.line, by == By::kInstruction ? node.instruction : 0};
  };
  std::map<Key, Row> rows;
  tree.each_by(key_of, [&](const CallTree::Node& node, const Key& key, bool is_outermost) {
    if (by == By::kInstruction && node.instruction == 0) return;
    Row& row = rows.try_emplace(key, Row{key[0], key[1], key[2]}).first->second;
    row.own += node.own;
    if (is_outermost) row.total += node.total;
    if (by == By::kFunction) return row.calls.add(node);
    for (const uint32_t child : node.children) row.calls.add(tree[child]);
  });
  return ranked_values(rows, by_name_and_line(tree.code()),
                       [](const Row& row) { return std::pair(row.own.cycles(), row.total.cycles()); });
}

void keep_functions(std::vector<Row>& rows, const std::vector<std::string>& patterns,
                    const CodeProfile& code) {
  OpFilter filter(patterns);
  std::vector<std::string_view> known;
  std::erase_if(rows, [&](const Row& row) {
    const std::string_view name = code.function_name(row.function);
    if (patterns.empty() || filter.passes(std::string(name), std::nullopt)) return false;
    if (std::ranges::count(known, name) == 0) known.push_back(name);
    // A name needs no namespace.
    const size_t colons = name.rfind("::");
    return colons == std::string_view::npos ||
           !filter.passes(std::string(name.substr(colons + 2)), std::nullopt);
  });
  if (rows.empty() && !patterns.empty())
    throw Error(fmt::format("no function matches {}; these ran: {}", some_of(patterns, printable),
                            some_of(known, printable)));
}

std::vector<Edge> edges_of(const CallTree& tree) {
  using Key = std::pair<std::optional<uint32_t>, uint32_t>;
  const auto key_of = [&](const CallTree::Node& node) {
    return Key(node.parent != 0 ? std::optional(tree[node.parent].function) : std::nullopt, node.function);
  };
  std::map<Key, Edge> edges;
  tree.each_by(key_of, [&](const CallTree::Node& node, const Key& key, bool is_outermost) {
    if (!key.first) return;
    Edge& edge = edges.try_emplace(key, Edge{*key.first, key.second}).first->second;
    edge.calls.add(node);
    if (is_outermost) edge.total += node.total;
  });
  const auto names = [&](const Edge& edge) {
    return std::pair(tree.code().function_name(edge.caller), tree.code().function_name(edge.callee));
  };
  return ranked_values(edges, names, [](const Edge& edge) { return edge.total.cycles(); });
}

std::vector<HotLine> hot_lines_of(const CallTree& tree) {
  using Key = std::pair<uint32_t, uint32_t>;
  std::map<Key, HotLine> lines;
  std::map<Key, std::map<uint32_t, uint64_t>> libraries;
  // Of a node in a library: the outermost such frame since the user's own.
  std::vector<uint32_t> entries(tree.nodes().size());
  for (uint32_t number = 1; number < entries.size(); ++number) {
    const CallTree::Node& node = tree[number];
    if (node.parent != 0 && tree.code().function(node.function).is_library)
      entries[number] = entries[node.parent] != 0 ? entries[node.parent] : number;
    if (node.own.cycles() == node.own[Cause::kProfiler]) continue;
    const CallTree::Node& blamed = entries[number] != 0 ? tree[tree[entries[number]].parent] : node;
    const Key key{blamed.function, blamed.line};
    HotLine& line = lines.try_emplace(key, HotLine{key.first, key.second}).first->second;
    line.cost += node.own;
    line.tracks |= node.tracks;
    if (entries[number] == 0) continue;
    const uint32_t library = tree[entries[number]].function;
    const uint64_t cycles = libraries[key][library] += node.own.cycles();
    if (cycles > line.library_cycles)
      std::tie(line.library, line.library_cycles) = std::pair(library, cycles);
  }
  return ranked_values(lines, by_name_and_line(tree.code()),
                       [](const HotLine& line) { return line.cost.awake_cycles(); });
}

std::string describe(const HotLine& line, const CodeProfile& code) {
  const std::string place = code.place_of(line.line);
  return fmt::format("{}{}{}", code.function_name(line.function), place.empty() ? "" : " at ", place);
}

std::string describe_why(const HotLine& line, const CodeProfile& code) {
  std::vector<std::string> parts;
  if (line.library_cycles > line.cost.cycles() / 10) {
    parts.push_back(
        fmt::format("{:.0f}% in {}",
                    100 * static_cast<double>(line.library_cycles) / static_cast<double>(line.cost.cycles()),
                    code.function_name(line.library)));
  }
  if (const std::string stalls = describe_stalls(line.cost, 3); !stalls.empty()) parts.push_back(stalls);
  return parts.empty() ? "" : fmt::format(" ({})", fmt::join(parts, "; "));
}

std::string source_text(uint32_t line, const CodeProfile& code) {
  std::string text = code.line(line).text.value_or("");
  std::ranges::replace(text, '\t', ' ');
  return text.erase(0, text.find_first_not_of(' '));
}

std::string describe_stalls(const CodeCost& cost, size_t most) {
  std::array<size_t, kCauses.size()> order{};
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](size_t cause) { return cost.causes.at(cause); });
  std::vector<std::string> parts;
  for (const size_t cause : order) {
    const double share =
        static_cast<double>(cost.causes.at(cause)) / static_cast<double>(cost.awake_cycles());
    if (Cause(cause) != Cause::kExecute && Cause(cause) != Cause::kSleep && share >= 0.05 &&
        parts.size() < most)
      parts.push_back(fmt::format("{} {:.0f}%", kCauses.at(cause).words, 100 * share));
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace opstamp::hotspots
