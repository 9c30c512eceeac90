#include "host/ingest/log/log_reader.hpp"

#include <algorithm>
#include <bitset>
#include <deque>

#include "host/ingest/log/log_run_reader.hpp"
#include "host/ingest/ops/intake.hpp"
#include "host/store/core_spans.hpp"

namespace opstamp {
namespace {

// One RISC's rows for one launch, among those with the same ids.
struct LogPart {
  uint64_t first = 0;
  uint64_t size = 0;
  uint64_t start_cycle = 0;  // of its firmware zone if it has one, since the first row may be stale
  uint32_t launch = 0;
  CoreCoord core;
  Risc risc = Risc::kBrisc;
};

// Each firmware zone is a launch. One that has lost a half still shows by the other.
void split_into_parts(const LogIds& ids, const RowRange& rows, std::vector<LogPart>& parts) {
  constexpr uint64_t kNone = UINT64_MAX;
  parts.clear();
  uint64_t place = kNone;
  bool has_begin = false;
  uint64_t end = kNone;
  uint64_t cycle_after_end = 0;
  const auto start_part = [&](const LogRow& row, uint64_t first, uint64_t cycle) {
    if (!parts.empty()) parts.back().size = first - parts.back().first;
    parts.push_back({.first = first, .start_cycle = cycle, .core = row.core, .risc = row.risc});
    place = row.place();
    has_begin = false;
    end = kNone;
  };
  rows.each([&](const LogRow& row, uint64_t index) {
    if (row.place() != place) start_part(row, index, row.cycle);
    if (index == end + 1) cycle_after_end = row.cycle;
    if (row.role != LogRow::Role::kFirmware) return;
    if (row.type == MarkerType::kZoneStart) {
      if (has_begin || (end != kNone && ids.op_id == OpId::kUntagged)) start_part(row, index, row.cycle);
      has_begin = true;
      parts.back().start_cycle = row.cycle;
    } else {
      if (end != kNone) start_part(row, end + 1, cycle_after_end);
      end = index;
    }
  });
  parts.back().size = rows.size() - parts.back().first;
}

// On each core, a launch with the same ids starts when a RISC appears again. Those of several cores are
// joined by their number. Leaves the parts in order of number, core and start.
void number_launches(std::vector<LogPart>& parts) {
  const auto order = [](const LogPart& part) { return std::pair(part.start_cycle, part.first); };
  uint32_t last_number = 0;
  for (auto first = parts.begin(); first != parts.end();) {
    const auto end =
        std::find_if(first, parts.end(), [&](const LogPart& part) { return part.core != first->core; });
    std::ranges::sort(first, end, {}, order);
    std::bitset<kTrackKinds> riscs_seen;
    for (uint32_t number = 0; first != end; ++first) {
      if (riscs_seen[index_of(first->risc)]) {
        last_number = std::max(last_number, ++number);
        riscs_seen.reset();
      }
      riscs_seen.set(index_of(first->risc));
      first->launch = number;
    }
  }
  if (last_number > 0) std::ranges::stable_sort(parts, {}, &LogPart::launch);
}

bool has_one_launch(std::span<const LogPart> parts) {
  return std::ranges::adjacent_find(parts, [](const LogPart& one, const LogPart& next) {
           return one.core == next.core && one.risc == next.risc;
         }) == parts.end();
}

// The first pass finds when each launch starts, and the second pairs them in that order.
class LogLaunches {
 public:
  LogLaunches(RowSorter& rows, const std::string& file, Store& store, ExpectedLaunches* expected)
      : rows_(rows), store_(store), ops_(store, expected), reader_(file, store) {}

  void stream() {
    for (const auto& [ids, group] : rows_.groups()) find_launches(ids, group);
    std::ranges::stable_sort(
        launches_, {}, [](const Found& launch) { return std::pair(launch.ids->device, launch.start_cycle); });
    for (const Found& launch : launches_) send(launch);
    ops_.finish();
  }

 private:
  struct Found {
    const LogIds* ids = nullptr;
    size_t group = 0;
    uint64_t start_cycle = 0;
    // Empty for most, so that memory does not grow with their cores. Their rows are sorted again.
    RowRange rows;
    std::span<const LogPart> parts;
  };

  void find_launches(const LogIds& ids, size_t group) {
    const std::optional<uint64_t> start_cycle = rows_.plain_start_cycle(group);
    if (start_cycle && ids.dispatcher == 0 && ids.op_id != OpId::kUntagged)
      return launches_.push_back({&ids, group, *start_cycle});
    RowRange rows = rows_.sorted(group);
    split_into_parts(ids, rows, parts_);
    // Our dispatcher is no worker, and its zones are no launches.
    if (ids.dispatcher != 0) return pair(ids, 0, rows, parts_);
    const auto start_of = [](std::span<const LogPart> parts) {
      return std::ranges::min_element(parts, {}, &LogPart::start_cycle)->start_cycle;
    };
    if (!rows.is_in_file() && has_one_launch(parts_))
      return launches_.push_back({&ids, group, start_of(parts_)});
    rows = rows_.keep(rows);
    number_launches(parts_);
    for (std::span<const LogPart> rest = kept_parts_.emplace_back(std::move(parts_)); !rest.empty();) {
      const std::span<const LogPart> parts(
          rest.begin(), std::ranges::upper_bound(rest, rest.front().launch, {}, &LogPart::launch));
      launches_.push_back({&ids, group, start_of(parts), rows, parts});
      rest = rest.subspan(parts.size());
    }
  }

  void send(Found found) {
    const LogIds& ids = *found.ids;
    if (found.parts.empty()) {
      found.rows = rows_.sorted(found.group);
      split_into_parts(ids, found.rows, parts_);
      number_launches(parts_);
      found.parts = parts_;
    }
    // tt-metal counts traces from 0, so there it is the replay that shows a launch to be traced.
    Launch launch{.serial = static_cast<uint32_t>(++store_.profile.launches),
                  .op_id = ids.op_id,
                  .name = ids.op_id == OpId::kUntagged ? "(untagged)" : "(unnamed)",
                  .trace_id = ids.trace_id,
                  .replay = ids.replay};
    launch.name = ops_.name_of(launch, ids.device);
    pair(ids, launch.serial, found.rows, found.parts);
    distrust_if_absurd();
    ops_.add({launch.serial, launch, ids.device, nullptr, runs_});
  }

  void distrust_if_absurd() {
    Hull span;
    for (const RiscRun& run : runs_) {
      if (!run.clock_is_sound) continue;
      span.add(run.firmware);
      span.add(run.kernel);
    }
    const int64_t cycles = length_of(span.interval()).value_or(0);
    if (static_cast<double>(to_ns(cycles, store_.profile.run.chip)) <= kDayNs) return;
    for (RiscRun& run : runs_) run.clock_is_sound = false;
    store_.profile.findings.add(finding_in(FindingKind::kClockAnomaly, runs_.front().origin,
                                           "the launch takes longer than a day, so its times were left out"));
  }

  void pair(const LogIds& ids, uint32_t serial, const RowRange& rows, std::span<const LogPart> parts) {
    runs_.clear();
    for (const LogPart& part : parts) {
      RiscRun& run = runs_.emplace_back();
      run.origin = {{ids.device, part.core, part.risc}, ids.op_id, serial, ids.trace_id, ids.replay};
      reader_.read(rows.part(part.first, part.size), run);
    }
  }

  RowSorter& rows_;
  Store& store_;
  OpsIntake ops_;
  LogRunReader reader_;
  std::vector<Found> launches_;
  std::vector<LogPart> parts_;
  std::deque<std::vector<LogPart>> kept_parts_;
  std::vector<RiscRun> runs_;
};

}  // namespace

void read_device_log(TableReader& table, Store& store, const LogOptions& options) {
  RowSorter rows(options.held_rows);
  read_log_rows(table, store.profile, rows);
  if (options.on_read) options.on_read();
  LogLaunches(rows, table.name(), store, options.expected).stream();
}

}  // namespace opstamp
