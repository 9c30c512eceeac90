#include "host/query/report/merge.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

namespace opstamp::report {
namespace {

// Older files count every device's launch as a call of its own.
bool devices_share_ids(const std::vector<Line>& ops) {
  std::map<uint64_t, Count> devices;
  return std::ranges::any_of(ops, [&](const Line& op) {
    return op.launch != 0 && devices.try_emplace(op.launch, op.device).first->second != op.device;
  });
}

// Gives ops the same number if their inputs have the same shapes.
class ShapeNumbers {
 public:
  size_t of(const Line& op) {
    const auto [known, is_new] = by_description_.try_emplace(&op.description());
    if (!is_new) return known->second;
    std::vector<OpTensor::Sizes> shapes;
    for (const OpTensor& input : op.description().inputs) shapes.push_back(input.padded);
    return known->second = by_shapes_.try_emplace(std::move(shapes), by_shapes_.size()).first->second;
  }

 private:
  std::map<const OpDescription*, size_t> by_description_;
  std::map<std::vector<OpTensor::Sizes>, size_t> by_shapes_;
};

}  // namespace

bool is_collective(std::string_view name) {
  return contains(name, "AllGather") || contains(name, "ReduceScatter") || contains(name, "AllReduce");
}

std::vector<std::vector<size_t>> group_launches(const std::vector<Line>& ops) {
  using Key = std::tuple<OpKind, uint64_t, Count, std::string_view, size_t>;
  ShapeNumbers shapes;
  const bool by_id = devices_share_ids(ops);
  std::map<std::tuple<Key, size_t, Count>, size_t> repeats;
  std::map<std::pair<Key, size_t>, size_t> places;
  std::vector<std::vector<size_t>> groups;
  for (const Line& op : ops) {
    const Key key{op.kind(), by_id ? op.launch : 0, op.ops->replay[op.row], op.name(), shapes.of(op)};
    const size_t repeat = repeats[{key, op.file, op.kind() == OpKind::kDevice ? op.device : Count()}]++;
    const size_t place = places.try_emplace({key, repeat}, groups.size()).first->second;
    if (place == groups.size()) groups.emplace_back();
    groups[place].push_back(&op - ops.data());
  }
  return groups;
}

Line merge_group(std::vector<Line> members) {
  std::vector<Line*> group;
  group.reserve(members.size());
  for (Line& op : members) group.push_back(&op);
  std::ranges::stable_sort(group, {}, &Line::device);
  std::vector<Line*> timed = group;
  std::erase_if(timed, [](const Line* op) { return !op->time_ns; });
  auto merged = std::make_shared<Merged>();
  std::string& findings = merged->findings;
  for (const Line* op : group) {
    if (!contains(findings, op->findings())) findings += (findings.empty() ? "" : " ") + op->findings();
  }
  Line* kept = timed.empty() ? group.front() : timed.front();
  if (timed.size() > 1) {
    Line* slowest = *std::ranges::max_element(timed, {}, &Line::time_ns);
    const Line* fastest = *std::ranges::min_element(timed, {}, &Line::time_ns);
    merged->spread = DeviceSpread{timed.size(), fastest->device.value_or(0), slowest->device.value_or(0),
                                  *fastest->time_ns, *slowest->time_ns};
    if (is_collective(kept->name())) {
      double sum_ns = 0;
      for (const Line* op : timed) sum_ns += *op->time_ns;
      kept->time_ns = sum_ns / static_cast<double>(timed.size());
    } else {
      kept = slowest;
    }
  }
  kept->merged = std::move(merged);
  return std::move(*kept);
}

bool has_several_devices(const std::vector<Line>& ops) {
  const auto first = std::ranges::find(ops, OpKind::kDevice, &Line::kind);
  const auto is_with_first = [&](const Line& op) {
    return op.file == ops.front().file && (op.kind() != OpKind::kDevice || op.device == first->device);
  };
  return !std::ranges::all_of(ops, is_with_first);
}

std::vector<Line> merge_devices(std::vector<Line> ops, const std::function<bool(const Line&)>& is_wanted) {
  const auto passes = [&](const Line& op) { return !is_wanted || is_wanted(op); };
  std::vector<std::vector<size_t>> groups;
  if (has_several_devices(ops)) groups = group_launches(ops);
  if (groups.empty() || groups.size() == ops.size()) {
    std::erase_if(ops, std::not_fn(passes));
    return ops;
  }
  // Groups are in the order of their first rows, so each result takes a place that has been emptied.
  size_t merged = 0;
  for (const std::vector<size_t>& group : groups) {
    if (std::ranges::none_of(group, [&](size_t row) { return passes(ops[row]); })) continue;
    std::vector<Line> members;
    members.reserve(group.size());
    for (const size_t row : group) members.push_back(std::move(ops[row]));
    ops[merged++] = merge_group(std::move(members));
  }
  ops.resize(merged);
  return ops;
}

}  // namespace opstamp::report
