#include "host/render/html/waits_json.hpp"

#include <fmt/core.h>

#include "host/base/graph/arguments.hpp"
#include "host/base/text.hpp"
#include "host/query/explain/explanation.hpp"
#include "host/query/explain/occupancy.hpp"

namespace opstamp::page {
namespace {

constexpr size_t kWaitsBytes = 4'000'000;
constexpr size_t kMostExplainedOps = 400;
// Of one op. A larger one has only its totals.
constexpr uint64_t kMostDrawnSteps = 150'000;
constexpr size_t kWaitTextBytes = 600;

class WaitPacker {
 public:
  WaitPacker(const explain::Explanation& found, const CommonClock& clock, Table& labels)
      : found_(found), clock_(clock), labels_(labels) {}

  Json totals() const {
    Json json{{"row", subject_.row},
              {"device", device_},
              {"cycles", subject_.cycles()},
              {"beginCycle", clock_.cycles_at(device_, begin_cycle_)},
              {"texts", {text(found_.sentence())}},
              {"runs", Json::array()},
              {"traffic", Json::array()}};
    for (size_t i = 0; found_.hang && i < found_.hang->waiters.size(); ++i)
      json["texts"].push_back(text(found_.hang->waiters[i].sentence));
    for (const std::string& note : found_.notes) json["texts"].push_back(text(note));
    for (size_t run = 0; run < subject_.op.runs.size(); ++run) {
      const RiscAddress& where = subject_.op.runs[run].where;
      json["runs"].push_back({where.core.x, where.core.y, index_of(where.risc),
                              found_.survey.runs[run].work_cycles, found_.survey.runs[run].wait_cycles});
    }
    for (const auto& [resource, traffic] : found_.survey.traffic) {
      json["traffic"].push_back({is_dram(resource.node) ? Json() : Json(resource.node.x), resource.node.y,
                                 resource.part, label(explain::describe(resource)), traffic.bytes,
                                 traffic.busy_cycles, traffic.queued_cycles});
    }
    return json;
  }

  Json drawing() const {
    Json json{{"waits", Json::array()}, {"path", Json::array()}, {"buffers", Json::array()}};
    for (const WaitGraph::Run& run : subject_.op.runs) json["waits"].push_back(waits_of(run));
    if (subject_.op.has_ended()) {
      each_segment(subject_, [&](const explain::Segment& segment) {
        append(json["path"], segment.end_cycle - segment.begin_cycle, segment.run,
               label(describe(segment, subject_)));
      });
    }
    std::map<std::pair<CoreCoord, uint32_t>, Json> buffers;
    each_occupancy(subject_, [&](const explain::Occupancy& change) {
      append(buffers[{change.core, change.buffer}], change.cycle - begin_cycle_, change.pages);
    });
    const std::vector<uint32_t>& pages = subject_.op.buffer_pages;
    for (auto& [key, changes] : buffers)
      json["buffers"].push_back({key.first.x, key.first.y, key.second,
                                 key.second < pages.size() ? pages[key.second] : 0, std::move(changes)});
    return json;
  }

 private:
  static void append(Json& list, const auto&... numbers) { (list.push_back(numbers), ...); }
  static std::string text(std::string whole) { return graph::shortened(std::move(whole), kWaitTextBytes); }
  size_t label(std::string whole) const { return labels_.place_of(text(std::move(whole))); }

  Json waits_of(const WaitGraph::Run& run) const {
    Json list = Json::array();
    uint64_t cycle = begin_cycle_;
    each_step(subject_.graph, run, [&](const RiscStep& step) {
      if (!step.is_blocked()) return;
      const std::optional<size_t> waker =
          step.outcome == RiscStep::Outcome::kWoken ? subject_.op.find(step.peer, step.waker) : std::nullopt;
      const int64_t none = step.outcome == RiscStep::Outcome::kOpen ? -2 : -1;
      append(list, step.begin_cycle - cycle, step.end_cycle - step.begin_cycle,
             label(fmt::format("{}, in {}", explain::describe(step.object, subject_),
                               explain::describe(subject_.graph.place(step.place)))),
             waker ? static_cast<int64_t>(*waker) : none, waker ? step.end_cycle - step.waker_cycle : 0);
      cycle = step.end_cycle;
    });
    return list;
  }

  const explain::Explanation& found_;
  const CommonClock& clock_;
  Table& labels_;
  const explain::Subject& subject_ = found_.subject;
  uint16_t device_ = subject_.op.runs.front().where.device;
  uint64_t begin_cycle_ = subject_.op.begin_cycle();
};

}  // namespace

Json waits_json(const Ops& ops, const CommonClock& clock, std::vector<std::string>& cuts) {
  const std::vector<size_t> rows = explain::longest_ops(ops, SIZE_MAX);
  if (rows.empty()) return {};
  Table labels;
  Json list = Json::array();
  size_t bytes = 0;
  size_t drawn = 0;
  for (size_t i = 0; i < std::min(rows.size(), kMostExplainedOps) && bytes + labels.bytes() < kWaitsBytes;
       ++i) {
    if (ops.waits_of(rows[i])->steps > explain::kQuickOptions.most_replayed_steps) continue;
    const explain::Explanation found({ops, rows[i]}, explain::kQuickOptions);
    const WaitPacker packer(found, clock, labels);
    Json& op = list.emplace_back(packer.totals());
    bytes += page_bytes_of(op);
    if (found.subject.op.steps > kMostDrawnSteps) continue;
    Json drawing = packer.drawing();
    const size_t drawing_bytes = page_bytes_of(drawing);
    if (bytes + drawing_bytes + labels.bytes() > kWaitsBytes) continue;
    bytes += drawing_bytes;
    op["drawing"] = std::move(drawing);
    ++drawn;
  }
  if (drawn < rows.size()) {
    cuts.push_back(fmt::format(
        "The timeline has the waits of {} of {}; opstamp explain and an export for Perfetto have them all.",
        grouped(drawn), counted(rows.size(), "op")));
  }
  return {{"ops", std::move(list)}, {"labels", labels.take()}};
}

}  // namespace opstamp::page
