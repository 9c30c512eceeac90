#include "host/ingest/expect/expected_launches.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace opstamp {
namespace {

std::string in_replay(int64_t replay) { return replay == 0 ? "" : fmt::format(" in replay {}", replay); }

// Only our own runtime hashes a program, and it records the op's name and tensors with it.
bool describes_itself(const Launch& launch) { return launch.program_hash != 0; }

// A RISC that ran the op twice makes it two launches.
size_t count_launches(std::span<const RiscRun> runs) {
  std::map<RiscAddress, size_t> counts;
  size_t launches = 0;
  for (const RiscRun& run : runs) {
    if (!is_guest(run)) launches = std::max(launches, ++counts[run.origin.where]);
  }
  return launches;
}

}  // namespace

ExpectedLaunches::ExpectedLaunches(std::vector<ExpectedOp> ops, Findings& findings, bool lists_only_rows)
    : expected_(std::move(ops)),
      findings_(findings),
      lists_only_rows_(lists_only_rows),
      is_matched_(expected_.size()) {
  index_.reserve(expected_.size());
  for (const ExpectedOp& op : expected_) {
    index_.emplace_back(Key(op.op_id, op.device ? *op.device : kAny, op.replay ? *op.replay : kAny),
                        index_.size());
  }
  std::ranges::sort(index_);
}

const ExpectedOp* ExpectedLaunches::peek(OpId op_id, uint16_t device, uint32_t replay) const {
  const auto seen = seen_.find({op_id, device, replay});
  const size_t from = seen == seen_.end() ? 0 : seen->second.next;
  size_t first = expected_.size();
  for (const Key& key : {Key(op_id, device, replay), Key(op_id, device, kAny), Key(op_id, kAny, replay),
                         Key(op_id, kAny, kAny)}) {
    const auto entry = std::ranges::lower_bound(index_, std::pair(key, from));
    if (entry != index_.end() && entry->first == key) first = std::min(first, entry->second);
  }
  return first < expected_.size() ? &expected_[first] : nullptr;
}

const std::string& ExpectedLaunches::name_of(const Launch& launch, uint16_t device) const {
  const ExpectedOp* op = describes_itself(launch) ? nullptr : peek(launch.op_id, device, launch.replay);
  return op != nullptr && !op->name.empty() ? op->name : launch.name;
}

// A capture knows which RISCs ran one launch. Its id is the one that most of them stamped.
OpId ExpectedLaunches::check_stamps(const OpRecord& op) {
  std::map<OpId, size_t> votes;
  for (const RiscRun& run : op.runs) ++votes[run.origin.op_id];
  const OpId id = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
  for (const RiscRun& run : op.runs) {
    const Origin& origin = run.origin;
    if (is_guest(run) || origin.op_id == id) continue;
    Finding finding = finding_at(FindingKind::kOpIdMismatch, origin.where,
                                 fmt::format("stamped op {} in a launch whose other RISCs stamped op {}",
                                             value_of(origin.op_id), value_of(id)));
    finding.op_id = finding.expected = id;
    finding.actual = origin.op_id;
    finding.serial = origin.serial;
    findings_.add(std::move(finding));
  }
  return id;
}

const ExpectedOp* ExpectedLaunches::take(const OpRecord& op) {
  if (op.runs.empty() || are_only_interrupts(op.runs)) return nullptr;
  const OpId id = check_stamps(op);
  const uint32_t replay = op.runs.front().origin.replay;
  const ExpectedOp* matched = nullptr;
  for (size_t launches = count_launches(op.runs); launches > 0; --launches) {
    if (const ExpectedOp* next = take(id, op.device, replay, op.launch.serial)) matched = next;
  }
  return describes_itself(op.launch) ? nullptr : matched;
}

const ExpectedOp* ExpectedLaunches::take(OpId op_id, uint16_t device, uint32_t replay, uint32_t serial) {
  const ExpectedOp* next = peek(op_id, device, replay);
  Seen& seen = seen_[{op_id, device, replay}];
  if (next != nullptr) {
    is_matched_[next - expected_.data()] = true;
    seen.next = next - expected_.data() + 1;
  } else {
    seen.unmatched.push_back(serial);
  }
  return next;
}

// An op whose replay is not given stands for all of its replays, however often the list repeats it.
bool ExpectedLaunches::is_seen_in_a_replay(const ExpectedOp& op) const {
  for (auto entry = seen_.lower_bound({op.op_id, op.device.value_or(0), 0}); entry != seen_.end(); ++entry) {
    const auto [id, device, replay] = entry->first;
    if (id != op.op_id || (op.device && device != *op.device)) break;
    if (replay != 0) return true;
  }
  return false;
}

void ExpectedLaunches::finish() {
  for (const ExpectedOp& op : expected_) {
    if (is_matched_[&op - expected_.data()] || op.is_optional || (!op.replay && is_seen_in_a_replay(op)))
      continue;
    findings_.add({.kind = FindingKind::kMissingLaunch,
                   .message = fmt::format("{}expected op {} \"{}\"{}, but there is no record that it ran",
                                          op.device ? fmt::format("device {}: ", *op.device) : "",
                                          value_of(op.op_id), op.name, in_replay(op.replay.value_or(0))),
                   .device = op.device,
                   .op_id = op.op_id,
                   .expected = op.op_id});
  }
  for (const auto& [key, seen] : seen_) {
    const auto [id, device, replay] = key;
    for (const uint32_t serial : seen.unmatched) {
      const bool is_repeat = seen.next > 0 && id != OpId::kUntagged;
      findings_.add({.kind = is_repeat ? FindingKind::kDuplicateLaunch : FindingKind::kUnexpectedLaunch,
                     .message = fmt::format(
                         "device {}: op {}{} ran, and {}", device, value_of(id), in_replay(replay),
                         seen.next == 0 ? "is not among those expected" : "more often than expected"),
                     .device = static_cast<uint16_t>(device),
                     .op_id = id,
                     .actual = id,
                     .serial = serial});
    }
  }
}

}  // namespace opstamp
