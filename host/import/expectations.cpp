#include "host/import/expectations.hpp"

#include <fmt/core.h>

namespace opstamp {
namespace {

std::string in_replay(uint32_t replay) { return replay == 0 ? "" : fmt::format(" in replay {}", replay); }

}  // namespace

void Expectations::run_ended(const RiscRun& run) {
  const Origin& origin = run.origin;
  if (origin.where.core == kDispatchCore) return;
  Seen& seen = seen_[{origin.op_id, origin.where.device, origin.replay}];
  if (++seen.runs[origin.where] > seen.serials.size()) seen.serials.push_back(origin.serial);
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

void Expectations::check(Findings& findings) {
  for (const ExpectedOp& op : expected_) {
    if (match(op)) continue;
    findings.add({.kind = FindingKind::kMissingLaunch,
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
      findings.add({.kind = is_repeat ? FindingKind::kDuplicateLaunch : FindingKind::kUnexpectedLaunch,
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
