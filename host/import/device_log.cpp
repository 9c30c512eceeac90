#include "host/import/device_log.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/import/named_pairing.hpp"

namespace opstamp {
namespace {

// One RISC's rows for one launch.
struct Part {
  LogKey key;
  std::span<const LogRow> rows;
  uint64_t start_cycle = 0;  // of its firmware zone if it has one, since the first row may be stale
};

// Each firmware zone is a launch. One that has lost a half still shows by the other.
void split_into_parts(const LogKey& key, std::span<const LogRow> rows, std::vector<Part>& parts) {
  size_t first = 0;
  std::optional<size_t> begin;
  std::optional<size_t> end;
  const auto cut_before = [&](size_t next) {
    parts.push_back({key, rows.subspan(first, next - first), rows[begin.value_or(first)].cycle});
    first = next;
    begin.reset();
    end.reset();
  };
  for (size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].role != LogRow::Role::kFirmware) continue;
    const bool is_begin = rows[i].type == MarkerType::kZoneStart;
    if (is_begin && (begin || (end && key.op_id == OpId::kUntagged))) cut_before(i);
    if (!is_begin && end) cut_before(*end + 1);
    (is_begin ? begin : end) = i;
  }
  cut_before(rows.size());
}

// On each core, a launch with the same ids starts when a RISC appears again. Those of several cores are
// joined by their number.
std::vector<std::vector<Part>> group_into_launches(std::vector<Part> parts) {
  const auto ids_of = [](const Part& part) {
    return std::tuple(part.key.where.device, part.key.op_id, part.key.is_traced, part.key.trace_id,
                      part.key.replay);
  };
  std::ranges::stable_sort(parts, {}, [&](const Part& part) {
    return std::tuple(ids_of(part), part.key.where.core, part.start_cycle);
  });
  std::vector<std::vector<Part>> launches;
  size_t first = 0;
  size_t number = 0;
  uint32_t riscs_seen = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    const uint32_t risc = 1U << index_of(parts[i].key.where.risc);
    const bool has_new_ids = i == 0 || ids_of(parts[i]) != ids_of(parts[i - 1]);
    if (has_new_ids) first = launches.size();
    if (has_new_ids || parts[i].key.where.core != parts[i - 1].key.where.core) {
      number = riscs_seen = 0;
    } else if ((riscs_seen & risc) != 0) {
      ++number;
      riscs_seen = 0;
    }
    riscs_seen |= risc;
    launches.resize(std::max(launches.size(), first + number + 1));
    launches[first + number].push_back(parts[i]);
  }
  const auto start_of = [](const std::vector<Part>& launch) {
    return std::ranges::min(launch, {}, &Part::start_cycle).start_cycle;
  };
  std::vector<std::pair<std::pair<uint16_t, uint64_t>, std::vector<Part>>> timed;
  timed.reserve(launches.size());
  for (std::vector<Part>& launch : launches)
    timed.push_back({{launch.front().key.where.device, start_of(launch)}, std::move(launch)});
  std::ranges::stable_sort(timed, {}, [](const auto& entry) { return entry.first; });
  std::ranges::transform(timed, launches.begin(), [](auto& entry) { return std::move(entry.second); });
  return launches;
}

}  // namespace

void import_device_log(TableReader& table, ProfileSink& sink, Profile& profile) {
  const LogRows rows = read_log_rows(table, profile);
  std::vector<Part> parts;
  for (const auto& [key, list] : rows) split_into_parts(key, list, parts);
  sink.begin(profile.run, profile.sites);
  // Our dispatcher is no worker, and its zones are no launches.
  std::erase_if(parts, [&](const Part& part) {
    const LogKey& key = part.key;
    if (key.where.core != kDispatchCore) return false;
    profile.markers +=
        pair_rows({key.where, key.op_id, 0, key.trace_id, key.replay}, part.rows, table.name(), profile, sink)
            .kept_markers;
    return true;
  });
  for (const std::vector<Part>& group : group_into_launches(std::move(parts))) {
    const LogKey& key = group.front().key;
    // tt-metal counts traces from 0, so there it is the replay that shows a launch to be traced.
    const Launch launch{.serial = static_cast<uint32_t>(++profile.launches),
                        .op_id = key.op_id,
                        .name = key.op_id == OpId::kUntagged ? "(untagged)" : "(unnamed)",
                        .trace_id = key.trace_id,
                        .replay = key.replay};
    std::vector<RiscRun> runs;
    for (const Part& part : group) {
      runs.push_back(pair_rows({part.key.where, key.op_id, launch.serial, key.trace_id, key.replay},
                               part.rows, table.name(), profile, sink));
      profile.markers += runs.back().kept_markers;
    }
    sink.op({launch.serial, launch, key.where.device, nullptr, runs});
  }
  sink.end();
}

}  // namespace opstamp
