#include "host/base/json_text.hpp"
#include "host/render/hotspots/hotspots_files.hpp"
#include "host/render/text/findings_list.hpp"

namespace opstamp::hotspots {
namespace {

using Json = nlohmann::ordered_json;

class JsonWriter {
 public:
  explicit JsonWriter(const CodeProfile& code) : code_(code) {}

  Json cycles(const CodeCost& cost) const { return code_.has_cycles ? Json(cost.cycles()) : Json(); }

  Json causes(const CodeCost& cost) const {
    if (!code_.has_cycles) return {};
    Json json = Json::object();
    for (size_t cause = 0; cause < kCauses.size(); ++cause) {
      if (cost.causes.at(cause) != 0) json[std::string(kCauses.at(cause).key)] = cost.causes.at(cause);
    }
    return json;
  }

  Json place(uint32_t function, uint32_t line) const {
    const std::filesystem::path path = code_.file_of(line);
    const auto if_known = [&](const auto& value) { return line != 0 ? Json(value) : Json(); };
    return {{"function", code_.function_name(function)},
            {"file", if_known(path.filename().string())},
            {"line", if_known(code_.line(line).line)},
            {"path", if_known(path.string())}};
  }

  void add_totals(Json& json, const CodeCost& total, const Calls& calls) const {
    json["total_cycles"] = cycles(total);
    json["total_instructions"] = total.instructions;
    json["calls"] = calls.count;
    json["calls_are_estimated"] = calls.is_estimated;
  }

  Json row(const Row& row, By by) const {
    Json json = place(row.function, row.line);
    if (const std::optional<std::string>& text = code_.line(row.line).text; by != By::kFunction)
      json["source"] = text ? Json(*text) : Json();
    if (by == By::kInstruction) {
      json["image"] = code_.name(code_.instruction(row.instruction).image);
      json["pc"] = code_.instruction(row.instruction).pc;
      json["disassembly"] = code_.text_of(row.instruction);
    }
    json["cycles"] = cycles(row.own);
    json["instructions"] = row.own.instructions;
    add_totals(json, row.total, row.calls);
    json["causes"] = causes(row.own);
    return json;
  }

  Json neighbour(uint32_t function, const Edge& edge) const {
    Json json = place(function, code_.function(function).line);
    add_totals(json, edge.total, edge.calls);
    return json;
  }

 private:
  const CodeProfile& code_;
};

}  // namespace

std::string as_json(const Hotspots& hotspots, const View& view) {
  const JsonWriter writer(*hotspots.code);
  std::vector<Row> rows = rows_of(hotspots.tree, view.by);
  keep_functions(rows, view.functions, *hotspots.code);
  std::map<uint32_t, Json::array_t> callers;
  std::map<uint32_t, Json::array_t> callees;
  for (const Edge& edge : edges_of(hotspots.tree)) {
    callers[edge.callee].push_back(writer.neighbour(edge.caller, edge));
    callees[edge.caller].push_back(writer.neighbour(edge.callee, edge));
  }
  CodeCost whole;
  Json::array_t listed;
  for (const Row& row : rows) {
    whole += row.own;
    Json& json = listed.emplace_back(writer.row(row, view.by));
    if (view.by != By::kFunction) continue;
    json["callers"] = std::move(callers[row.function]);
    json["callees"] = std::move(callees[row.function]);
  }
  return json_text(Json{{"cycles", writer.cycles(whole)},
                        {"instructions", whole.instructions},
                        {"causes", writer.causes(whole)},
                        {"rows", std::move(listed)},
                        {"notes", hotspots.code->notes},
                        {"findings", findings_list(hotspots.profile.findings)}},
                   1) +
         '\n';
}

}  // namespace opstamp::hotspots
