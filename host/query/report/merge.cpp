#include "host/query/report/merge.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace opstamp::report {
namespace {

// Older files count every device's launch as a call of its own.
bool devices_share_ids(const std::vector<Op>& ops) {
  std::map<uint64_t, Count> devices;
  return std::ranges::any_of(ops, [&](const Op& op) {
    return op.launch != 0 && devices.try_emplace(op.launch, op.device).first->second != op.device;
  });
}

// Its devices wait for each other, so the slowest is only the one that came first.
bool is_collective(std::string_view name) {
  return contains(name, "AllGather") || contains(name, "ReduceScatter") || contains(name, "AllReduce");
}

}  // namespace

std::vector<std::vector<size_t>> group_launches(const std::vector<Op>& ops) {
  using Key = std::tuple<Op::Type, uint64_t, std::string_view, std::string_view>;
  const bool by_id = devices_share_ids(ops);
  std::map<std::tuple<Key, size_t, Count>, size_t> repeats;
  std::map<std::pair<Key, size_t>, size_t> places;
  std::vector<std::vector<size_t>> groups;
  for (const Op& op : ops) {
    const Key key{op.type, by_id ? op.launch : 0, op.replay, op.name};
    const size_t repeat = repeats[{key, op.file, op.type == Op::Type::kDevice ? op.device : Count()}]++;
    const size_t place = places.try_emplace({key, repeat}, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(&op - ops.data());
  }
  return groups;
}

Op merge_group(std::vector<Op> members) {
  std::vector<Op*> group;
  group.reserve(members.size());
  for (Op& op : members) group.push_back(&op);
  std::ranges::stable_sort(group, {}, &Op::device);
  std::vector<Op*> timed = group;
  std::erase_if(timed, [](const Op* op) { return !op->time_ns; });
  std::string findings;
  for (const Op* op : group) {
    if (!contains(findings, op->findings)) findings += (findings.empty() ? "" : " ") + op->findings;
  }
  Op* kept = timed.empty() ? group.front() : timed.front();
  if (timed.size() > 1) {
    Op* slowest = *std::ranges::max_element(timed, {}, &Op::time_ns);
    const Op* fastest = *std::ranges::min_element(timed, {}, &Op::time_ns);
    const DeviceSpread spread{timed.size(), fastest->device.value_or(0), slowest->device.value_or(0),
                              *fastest->time_ns, *slowest->time_ns};
    if (is_collective(kept->name)) {
      double sum_ns = 0;
      for (const Op* op : timed) sum_ns += *op->time_ns;
      kept->time_ns = sum_ns / static_cast<double>(timed.size());
    } else {
      kept = slowest;
    }
    kept->spread = spread;
  }
  kept->findings = findings;
  return std::move(*kept);
}

std::vector<Op> merge_devices(std::vector<Op> ops) {
  const auto first = std::ranges::find(ops, Op::Type::kDevice, &Op::type);
  const auto is_with_first = [&](const Op& op) {
    return op.file == ops.front().file && (op.type != Op::Type::kDevice || op.device == first->device);
  };
  if (std::ranges::all_of(ops, is_with_first)) return ops;
  const std::vector<std::vector<size_t>> groups = group_launches(ops);
  if (groups.size() == ops.size()) return ops;
  // Groups are in the order of their first rows, so each result takes a place that has been emptied.
  size_t merged = 0;
  for (const std::vector<size_t>& group : groups) {
    std::vector<Op> members;
    members.reserve(group.size());
    for (const size_t row : group) members.push_back(std::move(ops[row]));
    ops[merged++] = merge_group(std::move(members));
  }
  ops.resize(merged);
  return ops;
}

}  // namespace opstamp::report
