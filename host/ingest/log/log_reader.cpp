#include "host/ingest/log/log_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/ingest/log/log_parts.hpp"
#include "host/ingest/log/log_run_reader.hpp"
#include "host/ingest/log/regroup.hpp"
#include "host/ingest/ops/intake.hpp"
#include "host/ingest/ops/listed_signposts.hpp"
#include "host/store/core_spans.hpp"

namespace opstamp {
namespace {

// Slow dispatch starts a launch's cores one by one, a few µs apart.
constexpr double kOneLaunchUs = 20;

// The first pass finds when each launch starts, and the second pairs them in that order.
class LogLaunches {
 public:
  LogLaunches(RowSorter& rows, const std::string& file, Store& store, ExpectedLaunches* expected)
      : rows_(rows), store_(store), ops_(store, expected), reader_(file, store) {}

  void stream(std::span<const std::string> signposts) {
    for (const auto& [ids, group] : rows_.groups()) find_launches(ids, group);
    std::ranges::stable_sort(
        launches_, {}, [](const Found& launch) { return std::pair(launch.ids->device, launch.start_cycle); });
    for (const Found& launch : launches_) {
      if (const auto time = dispatch_times_.find(key_of(*launch.ids)); time != dispatch_times_.end())
        ++time->second.launches;
    }
    for (const Found& launch : launches_) send(launch);
    ListedSignposts::append(signposts, store_.ops);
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

  // A dispatcher's time on the launches with one device, op id and replay.
  struct DispatchTime {
    uint64_t cycles = 0;
    size_t launches = 0;
  };
  using DispatchKey = std::tuple<uint16_t, OpId, uint32_t>;
  static DispatchKey key_of(const LogIds& ids) { return {ids.device, ids.op_id, ids.replay}; }

  // tt-metal gives the op's id on a zone's start, or in its name: "CQ-DISPATCH:1024:...".
  void time_dispatcher(const LogIds& ids, const RowRange& rows) {
    constexpr std::string_view kZone = "CQ-DISPATCH";
    std::optional<LogRow> start;
    rows.each([&](const LogRow& row, uint64_t /*index*/) {
      const std::string_view name = store_.profile.sites[row.site].name;
      if (row.site != SiteTable::firmware({.core = kDispatchCore}) && name.substr(0, name.find(':')) != kZone)
        return;
      if (row.type == MarkerType::kZoneStart) start = row;
      if (row.type != MarkerType::kZoneEnd || !start || start->place() != row.place()) return;
      uint64_t id = std::max<uint64_t>(start->value, value_of(ids.op_id));
      if (id == 0 && name.size() > kZone.size())
        id = parse_count(leading_digits(name.substr(kZone.size() + 1)), false).value_or(0);
      if (id != 0)
        dispatch_times_[{ids.device, static_cast<OpId>(id), ids.replay}].cycles += row.cycle - start->cycle;
      start.reset();
    });
  }

  std::optional<uint64_t> dispatcher_cycles(const LogIds& ids) const {
    const auto time = dispatch_times_.find(key_of(ids));
    return time != dispatch_times_.end() && time->second.launches == 1 ? std::optional(time->second.cycles)
                                                                       : std::nullopt;
  }

  void find_launches(const LogIds& ids, size_t group) {
    const std::optional<uint64_t> start_cycle = rows_.plain_start_cycle(group);
    if (start_cycle && ids.dispatcher == 0 && ids.op_id != OpId::kUntagged)
      return launches_.push_back({&ids, group, *start_cycle});
    RowRange rows = rows_.sorted(group);
    split_into_parts(ids, rows, parts_);
    // A dispatcher is no worker, and its zones are no launches.
    if (ids.dispatcher != 0) {
      time_dispatcher(ids, rows);
      return pair(ids, 0, rows, parts_);
    }
    const Chip& chip = store_.profile.run.chip;
    // Harts have clocks of their own.
    const bool can_join_by_time = !has_harts(chip.arch);
    const bool must_join_by_time = can_join_by_time && ids.op_id == OpId::kUntagged && !ids.is_traced;
    const auto start_of = [](std::span<const LogPart> parts) {
      return std::ranges::min_element(parts, {}, &LogPart::start_cycle)->start_cycle;
    };
    if (!must_join_by_time && !rows.is_in_file() && has_one_launch(parts_))
      return launches_.push_back({&ids, group, start_of(parts_)});
    rows = rows_.keep(rows);
    number_launches(parts_);
    if (must_join_by_time || (can_join_by_time && !can_join_by_number(parts_)))
      join_by_time(parts_, static_cast<uint64_t>(kOneLaunchUs * mhz_of(chip)));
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
                  .name = ids.op_id == OpId::kUntagged ? "(untagged)" : std::string(kUnnamedOp),
                  .trace_id = ids.trace_id,
                  .replay = ids.replay};
    if (has_only_traces(store_.profile.run)) launch.name = fmt::format("Trace {}", ids.trace_id);
    launch.name = ops_.name_of(launch, ids.device);
    pair(ids, launch.serial, found.rows, found.parts);
    distrust_if_absurd();
    if (found.parts.front().is_doubtful) {
      store_.profile.findings.add(finding_in(
          FindingKind::kAmbiguousLaunch, runs_.front().origin,
          fmt::format("the cores that start from cycle {} were joined into a launch by time alone, and "
                      "others ran just before or after them; give each launch an op id of its own",
                      found.start_cycle)));
    }
    const uint64_t order = signposts_.order_of(launch.serial, ids.device, ops_.peek(launch, ids.device));
    ops_.add({order, launch, ids.device, nullptr, runs_, dispatcher_cycles(ids)});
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
      reader_.read(rows.part(part.first, part.size), run, part.is_shared);
    }
  }

  RowSorter& rows_;
  Store& store_;
  OpsIntake ops_;
  ListedSignposts signposts_;
  LogRunReader reader_;
  std::vector<Found> launches_;
  std::vector<LogPart> parts_;
  std::deque<std::vector<LogPart>> kept_parts_;
  std::vector<RiscRun> runs_;
  std::map<DispatchKey, DispatchTime> dispatch_times_;
};

}  // namespace

void read_device_log(TableReader& table, Store& store, const LogOptions& options) {
  auto rows = std::make_unique<RowSorter>(options.held_rows);
  read_log_rows(table, store.profile, *rows);
  if (auto mended = regrouped(*rows, options.held_rows, store.profile)) rows = std::move(mended);
  if (options.on_read) options.on_read();
  if (has_only_traces(store.profile.run)) return LogLaunches(*rows, table.name(), store, nullptr).stream({});
  LogLaunches(*rows, table.name(), store, options.expected).stream(options.signposts);
}

}  // namespace opstamp
