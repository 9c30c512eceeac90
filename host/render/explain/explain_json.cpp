#include <nlohmann/json.hpp>

#include "host/base/json_text.hpp"
#include "host/base/source_place.hpp"
#include "host/base/track_names.hpp"
#include "host/render/explain/explain_output.hpp"
#include "host/render/text/findings_list.hpp"

namespace opstamp::explain {
namespace {

using Json = nlohmann::ordered_json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

Json core_json(CoreCoord core) { return {core.x, core.y}; }

Json risc_json(const Subject& subject, size_t run) {
  const RiscAddress& where = subject.op.runs[run].where;
  Json json{{"core", core_json(where.core)}, {"risc", opstamp::name_of(where, subject.run)}};
  if (has_harts(subject.run.chip.arch)) json["hart"] = hart_on(where.core);
  return json;
}

void add_place(const WaitGraph::Place& place, Json& json) {
  json["function"] = place.function.empty() ? Json() : Json(place.function);
  json["file"] = place.line == 0 ? Json() : Json(last_name_in(place.file));
  json["line"] = place.line == 0 ? Json() : Json(place.line);
  json["zone"] = place.zones.empty() ? Json() : Json(place.zones.back());
}

Json limiter_json(const Explanation& found) {
  if (!found.limiter) return {};
  const Limiter& limiter = *found.limiter;
  Json json{{"kind", name_of(limiter.cost)}, {"device", found.subject.ops.device.or_zero(found.subject.row)}};
  json.update(risc_json(found.subject, limiter.run));
  json["core"] = core_json(limiter.core);
  add_place(found.subject.graph.place(limiter.place), json);
  json["index"] = or_null(limiter.index);
  return json;
}

Json hang_json(const Explanation& found) {
  if (!found.hang) return {};
  Json json{{"waits", Json::array()}, {"deadlock", Json::array()}};
  for (const Hang::Waiter& waiter : found.hang->waiters) {
    Json& entry = json["waits"].emplace_back(risc_json(found.subject, waiter.run));
    const std::optional<RiscStep>& wait = found.survey.runs[waiter.run].open_wait;
    entry["object"] = wait ? Json(describe(wait->object, found.subject)) : Json();
    add_place(found.subject.graph.place(wait ? wait->place : 0), entry);
    entry["waits_for"] = waiter.awaited ? risc_json(found.subject, *waiter.awaited) : Json();
    entry["text"] = waiter.sentence;
  }
  for (const size_t run : found.hang->cycle) json["deadlock"].push_back(risc_json(found.subject, run));
  return json;
}

void add_uses(const Explanation& found, Json& json) {
  json["riscs"] = json["resources"] = Json::array();
  for (size_t run = 0; run < found.survey.runs.size(); ++run) {
    Json& entry = json["riscs"].emplace_back(risc_json(found.subject, run));
    entry["work_cycles"] = found.survey.runs[run].work_cycles;
    entry["wait_cycles"] = found.survey.runs[run].wait_cycles;
  }
  for (const auto& [resource, traffic] : found.survey.traffic) {
    json["resources"].push_back({{"kind", name_of(cost_of(resource))},
                                 {"name", describe(resource)},
                                 {"core", is_dram(resource.node) ? Json() : core_json(resource.node)},
                                 {"index", is_dram(resource.node) ? Json(resource.node.y) : Json()},
                                 {"bytes", traffic.bytes},
                                 {"busy_cycles", traffic.busy_cycles},
                                 {"use", found.percent(traffic.busy_cycles) / 100},
                                 {"queued_cycles", traffic.queued_cycles}});
  }
}

// All but the path.
Json op_json(const Explanation& found) {
  const Subject& subject = found.subject;
  Json json{{"op", subject.row},
            {"op_id", subject.ops.op_id.or_zero(subject.row)},
            {"name", subject.ops.name[subject.row]},
            {"device", subject.ops.device.or_zero(subject.row)},
            {"cycles", subject.op.has_ended() ? Json(subject.cycles()) : Json()},
            {"predicted_cycles", or_null(found.predicted_cycles)},
            {"doubts", found.doubts},
            {"limiter", limiter_json(found)},
            {"text", found.sentence()},
            {"hang", hang_json(found)},
            {"advice", Json::array()},
            {"notes", found.notes}};
  for (const Advice& advice : found.advice) {
    const std::string flag = advice.change.text();
    json["advice"].push_back({{"text", advice.text},
                              {"what_if", flag.empty() ? Json() : Json(flag)},
                              {"predicted_cycles", advice.predicted_cycles}});
  }
  add_uses(found, json);
  return json;
}

void write_path(const Subject& subject, const TextSink& write) {
  constexpr size_t kPieceBytes = 1 << 16;
  if (!subject.op.has_ended()) return;
  std::string text;
  std::string_view start = "\n";
  each_segment(subject, [&](const Segment& segment) {
    Json json = risc_json(subject, segment.run);
    json.update({{"begin_cycle", segment.begin_cycle},
                 {"end_cycle", segment.end_cycle},
                 {"kind", name_of(segment.cost)}});
    if (segment.is_queue()) json["resource"] = describe(segment.resource);
    text.append(std::exchange(start, ",\n")).append(json_text(json));
    if (text.size() > kPieceBytes) write(std::exchange(text, {}));
  });
  write(text);
}

Json chains_json(const Ops& ops) {
  Json json = Json::array();
  for (const OpChain& chain : chains_of(ops)) {
    Json path = Json::array();
    uint64_t cycle = chain.links.front().begin_cycle;
    for (const OpChain::Link& link : chain.links) {
      if (link.begin_cycle != cycle)
        path.push_back({{"kind", "dispatch"}, {"begin_cycle", cycle}, {"end_cycle", link.begin_cycle}});
      path.push_back({{"kind", "op"},
                      {"op", link.row},
                      {"op_id", ops.op_id.or_zero(link.row)},
                      {"begin_cycle", link.begin_cycle},
                      {"end_cycle", link.end_cycle}});
      cycle = link.end_cycle;
    }
    json.push_back({{"device", chain.device}, {"cycles", chain.cycles()}, {"path", std::move(path)}});
  }
  return json;
}

}  // namespace

void write_json(const Store& store, std::span<const size_t> rows, const Options& options,
                const TextSink& write) {
  write("{\"ops\":[");
  for (const size_t row : rows) {
    const Explanation found({store.ops, row}, options);
    std::string text = json_text(op_json(found));
    text.back() = ',';
    write((row == rows.front() ? "\n" : ",\n") + text + "\"path\":[");
    write_path(found.subject, write);
    write("]}");
  }
  write("],\n\"runs\":" + json_text(chains_json(store.ops)) +
        ",\n\"findings\":" + json_text(findings_list(store.profile.findings)) + "}\n");
}

}  // namespace opstamp::explain
