#include "host/ingest/expect/expectations.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace opstamp {
namespace {

std::string in_replay(uint32_t replay) { return replay == 0 ? "" : fmt::format(" in replay {}", replay); }

}  // namespace

// A capture knows which RISCs ran one launch. Its id is the one that most of them stamped.
void Expectations::op(const OpRecord& op) {
  if (op.runs.empty() || are_only_interrupts(op.runs)) return;
  std::map<OpId, size_t> votes;
  for (const RiscRun& run : op.runs) ++votes[run.origin.op_id];
  const OpId id = std::ranges::max_element(votes, {}, [](const auto& entry) { return entry.second; })->first;
  std::map<RiscAddress, size_t> runs;
  size_t launches = 0;
  for (const RiscRun& run : op.runs) {
    const Origin& origin = run.origin;
    if (is_interrupt(origin.where.risc)) continue;
    launches = std::max(launches, ++runs[origin.where]);
    if (origin.op_id == id) continue;
    Finding finding = finding_at(FindingKind::kOpIdMismatch, origin.where,
                                 fmt::format("stamped op {} in a launch whose other RISCs stamped op {}",
                                             value_of(origin.op_id), value_of(id)));
    finding.op_id = finding.expected = id;
    finding.actual = origin.op_id;
    finding.serial = origin.serial;
    findings_.add(std::move(finding));
  }
  std::vector<uint32_t>& serials = seen_[{id, op.device, op.runs.front().origin.replay}].serials;
  serials.insert(serials.end(), launches, op.launch.serial);
}

// An op whose replay is not given stands for all of its replays.
bool Expectations::match(const ExpectedOp& op) {
  bool is_found = false;
  for (auto entry =
           seen_.lower_bound({op.op_id, op.device.value_or(0), op.device ? op.replay.value_or(0) : 0});
       entry != seen_.end(); ++entry) {
    const auto [id, device, replay] = entry->first;
    Seen& seen = entry->second;
    if (id != op.op_id || device != op.device.value_or(device)) break;
    if (replay != op.replay.value_or(replay)) continue;
    if (seen.matches == seen.serials.size()) {
      is_found = is_found || (!op.replay && replay != 0);
      continue;
    }
    by_row_[{seen.serials[seen.matches++], device}] = &op;
    is_found = true;
    if (op.device && op.replay) break;
  }
  return is_found;
}

void Expectations::check() {
  for (const ExpectedOp& op : expected_) {
    if (match(op)) continue;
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
    for (size_t i = seen.matches; i < seen.serials.size(); ++i) {
      const bool is_repeat = seen.matches > 0 && id != OpId::kUntagged;
      findings_.add({.kind = is_repeat ? FindingKind::kDuplicateLaunch : FindingKind::kUnexpectedLaunch,
                     .message = fmt::format(
                         "device {}: op {}{} ran, and {}", device, value_of(id), in_replay(replay),
                         seen.matches == 0 ? "is not among those expected" : "more often than expected"),
                     .device = device,
                     .op_id = id,
                     .actual = id,
                     .serial = seen.serials[i]});
    }
  }
}

// What a capture knows of its own ops stands.
void Expectations::describe(std::vector<OpRow>& rows) const {
  for (OpRow& row : rows) {
    const auto found = by_row_.find({row.serial, row.device});
    if (found == by_row_.end() || row.program_hash != 0) continue;
    if (!found->second->name.empty()) row.name = found->second->name;
    row.host_cells = found->second->cells;
  }
}

}  // namespace opstamp
