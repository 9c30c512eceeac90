#include "host/render/html/code_json.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "host/query/hotspots/hotspots.hpp"

namespace opstamp::page {
namespace {

using hotspots::CallTree;

constexpr size_t kMostCodeGroups = 500;
constexpr size_t kCodeBytes = 4'000'000;
constexpr size_t kCodeNameBytes = 200;

struct CodeGroup {
  std::string op, track;
  CallTree tree;
};

std::vector<CodeGroup> code_groups(const Store& store, bool tells_ops_apart) {
  std::map<std::pair<std::string, std::string>, std::vector<const CodeProfile::Run*>> runs;
  for (const CodeProfile::Run& run : store.ops.code->runs) {
    runs[{tells_ops_apart ? hotspots::op_name_of(run, store.ops) : "",
          hotspots::track_name_of(run, store.profile.run)}]
        .push_back(&run);
    if (runs.size() > kMostCodeGroups) return code_groups(store, false);
  }
  std::vector<CodeGroup> groups;
  groups.reserve(runs.size());
  for (const auto& [names, own] : runs)
    groups.push_back({names.first, names.second, hotspots::tree_of(*store.ops.code, own)});
  return groups;
}

// The page has no instructions, so the nodes of one line are one.
class CodePacker {
 public:
  CodePacker(const CodeProfile& code, uint64_t least_cycles) : code_(code), least_cycles_(least_cycles) {}

  Json pack(const std::vector<CodeGroup>& groups) {
    Json packed = Json::array();
    for (const CodeGroup& group : groups)
      packed.push_back({{"op", short_name(group.op)},
                        {"track", short_name(group.track)},
                        {"nodes", nodes_json(group.tree)}});
    Json causes = Json::array();
    for (const CauseName& cause : kCauses) causes.push_back({cause.key, cause.words});
    return {{"hasCycles", code_.has_cycles}, {"causes", std::move(causes)},
            {"groups", std::move(packed)},   {"functions", functions_.take()},
            {"lines", lines_.take()},        {"files", files_.take()},
            {"notes", code_.notes}};
  }

 private:
  static std::string short_name(std::string_view name) {
    return std::string(first_bytes(name, kCodeNameBytes));
  }

  Json line_place(uint32_t number) {
    if (number == 0) return {};
    const auto [entry, is_new] = line_places_.try_emplace(number);
    const CodeLine& line = code_.line(number);
    if (is_new)
      entry->second =
          lines_.place_of({files_.place_of(code_.file_of(number)), line.line, or_null(line.text)});
    return entry->second;
  }

  Json nodes_json(const CallTree& tree) {
    using Key = std::tuple<size_t, std::optional<uint32_t>, uint32_t, bool>;
    std::map<Key, size_t> numbers;
    std::vector<std::pair<Key, CodeCost>> merged;
    std::vector<std::optional<size_t>> places{0};  // none inside a call that is left out
    for (const CallTree::Node& node : std::span(tree.nodes()).subspan(1)) {
      const std::optional<size_t> parent = places[node.parent];
      const bool is_small = node.total.cycles() < least_cycles_;
      if (!parent) {
        places.emplace_back();
        continue;
      }
      const Key key = is_small ? Key(*parent, std::nullopt, 0, false)
                               : Key(*parent, node.function, node.line, node.is_inlined);
      const auto [entry, is_new] = numbers.try_emplace(key, merged.size() + 1);
      if (is_new) merged.emplace_back(key, CodeCost());
      merged[entry->second - 1].second += is_small ? node.total : node.own;
      places.push_back(is_small ? std::nullopt : std::optional(entry->second));
    }
    Json nodes = Json::array();
    for (const auto& [key, cost] : merged) {
      const auto& [parent, function, line, is_inlined] = key;
      const Json named{function ? short_name(code_.function_name(*function)) : "(small parts)",
                       line_place(code_.function(function.value_or(0)).line),
                       code_.function(function.value_or(0)).is_library};
      Json& node =
          nodes.emplace_back(Json{parent, functions_.place_of(named), line_place(line), is_inlined ? 1 : 0});
      for (size_t cause = 0; cause < kCauses.size(); ++cause) {
        if (cost.causes.at(cause) != 0) node.insert(node.end(), {cause, cost.causes.at(cause)});
      }
    }
    return nodes;
  }

  const CodeProfile& code_;
  uint64_t least_cycles_;
  Table functions_, lines_, files_;
  std::map<uint32_t, size_t> line_places_;
};

}  // namespace

Json code_json(const Store& store, std::vector<std::string>& cuts) {
  if (!store.ops.code) return {};
  const std::vector<CodeGroup> groups = code_groups(store, true);
  for (uint64_t least_cycles = 0;; least_cycles = least_cycles * 16 + 16) {
    Json json = CodePacker(*store.ops.code, least_cycles).pack(groups);
    if (page_bytes_of(json) > kCodeBytes && least_cycles < UINT64_MAX / 32) continue;
    if (least_cycles != 0) {
      cuts.push_back(
          fmt::format("The flame graph and the source leave out instructions and calls of under {}; opstamp "
                      "hotspots has them all.",
                      counted(least_cycles, "cycle")));
    }
    return json;
  }
}

}  // namespace opstamp::page
