#include "host/query/report/replays.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "host/query/report/op_chain.hpp"

namespace opstamp::report {
namespace {

Number sum_if_known(const Number& one, const Number& other) {
  return one && other ? Number(*one + *other) : std::nullopt;
}

// One replay on one device.
struct ReplayPart {
  Replay replay;
  OpChain chain;
  bool is_timed = true;

  void add(const Line& op) {
    is_timed = is_timed && op.time_ns && (replay.ops == 0 || op.gap_ns);
    chain.add(op.gap_ns.value_or(0), op.time_ns.value_or(0));
    replay.kernel_ns = sum_if_known(replay.ops == 0 ? 0 : replay.kernel_ns, op.time_ns);
    replay.whole_ns = is_timed ? Number(chain.span_ns()) : std::nullopt;
    ++replay.ops;
  }
};

}  // namespace

std::vector<Replay> replays_in(const std::vector<Line>& lines) {
  std::map<std::pair<uint64_t, uint64_t>, size_t> places;
  std::vector<std::map<Count, ReplayPart>> parts;
  for (const Line& op : lines) {
    const uint64_t number = op.ops->replay.or_zero(op.row);
    if (number == 0) continue;
    const uint64_t trace_id = op.ops->trace_id.or_zero(op.row);
    const size_t place = places.try_emplace({trace_id, number}, parts.size()).first->second;
    if (place == parts.size()) parts.emplace_back();
    parts[place].try_emplace(op.device, ReplayPart{{trace_id, number, op.device}}).first->second.add(op);
  }
  std::vector<Replay> replays;
  replays.reserve(parts.size());
  for (const auto& devices : parts) {
    // A device whose time is unknown may have been the slowest.
    const auto slowness = [](const auto& device) { return device.second.replay.whole_ns.value_or(HUGE_VAL); };
    replays.push_back(std::ranges::max_element(devices, {}, slowness)->second.replay);
  }
  return replays;
}

}  // namespace opstamp::report
