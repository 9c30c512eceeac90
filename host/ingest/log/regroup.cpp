#include "host/ingest/log/regroup.hpp"

#include <fmt/core.h>

#include <set>

#include "host/base/sync_markers.hpp"
#include "host/base/track_names.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kWrapCycles = uint64_t{1} << 44;

// Which parts of one device's 44-bit clock the log has rows in, and of which ops.
class ClockDial {
 public:
  void add(uint64_t cycle, const LogIds& ids) {
    is_wider_ = is_wider_ || cycle >= kWrapCycles;
    Part& part = parts_.at(cycle % kWrapCycles / kPartCycles);
    part.is_used = true;
    if (!ids.is_traced && ids.op_id != OpId::kUntagged)
      part.ids.add({value_of(ids.op_id), value_of(ids.op_id)});
    if (ids.is_traced && !trace_id_) trace_id_ = ids.trace_id;
    if (ids.is_traced && ids.trace_id == trace_id_) part.replays.add({ids.replay, ids.replay});
  }

  bool is_full() const { return !is_wider_ && std::ranges::all_of(parts_, &Part::is_used); }

  // The cycles below this came after a wrap. The run lies on either side of the longest stretch without
  // rows, and the ids or replays, which rise with time, tell which side came first.
  uint64_t wrapped_below() const {
    size_t gap_begin = 0;
    size_t gap_size = 0;
    std::optional<size_t> last_used;
    for (size_t part = 0; part < kParts; ++part) {
      if (!parts_.at(part).is_used) continue;
      if (last_used && part - *last_used - 1 > gap_size)
        std::tie(gap_begin, gap_size) = std::pair(*last_used + 1, part - *last_used - 1);
      last_used = part;
    }
    if (is_wider_ || gap_size == 0) return 0;
    const auto sides_by = [&](Numbers Part::*numbers) {
      return std::pair(sum_of(std::span(parts_).first(gap_begin), numbers),
                       sum_of(std::span(parts_).subspan(gap_begin), numbers));
    };
    auto [low, high] = sides_by(&Part::ids);
    if (low.last == 0 || high.last == 0) std::tie(low, high) = sides_by(&Part::replays);
    const bool has_ids = low.last != 0 && high.last != 0;
    const bool touches_both_ends = parts_.front().is_used && parts_.back().is_used;
    const bool has_wrapped =
        touches_both_ends ? !has_ids || low.last >= high.first : has_ids && low.first > high.last;
    return has_wrapped ? (gap_begin + gap_size) * kPartCycles : 0;
  }

 private:
  static constexpr size_t kParts = 64;
  static constexpr uint64_t kPartCycles = kWrapCycles / kParts;

  struct Numbers {
    uint32_t first = UINT32_MAX;
    uint32_t last = 0;

    void add(const Numbers& other) { *this = {std::min(first, other.first), std::max(last, other.last)}; }
  };

  struct Part {
    bool is_used = false;
    Numbers ids;
    Numbers replays;  // of one trace
  };

  static Numbers sum_of(std::span<const Part> parts, Numbers Part::*numbers) {
    Numbers sum;
    for (const Part& part : parts) sum.add(part.*numbers);
    return sum;
  }

  std::optional<uint32_t> trace_id_;
  std::array<Part, kParts> parts_{};
  bool is_wider_ = false;
};

std::map<uint16_t, uint64_t> find_wraps(const RowSorter& rows, Findings& findings) {
  std::map<uint16_t, ClockDial> dials;
  for (const auto& [ids, group] : rows.groups()) {
    const auto [least, greatest] = rows.cycles_of(group);
    if (least > greatest) continue;
    dials[ids.device].add(least, ids);
    dials[ids.device].add(greatest, ids);
  }
  std::map<uint16_t, uint64_t> wraps;
  for (const auto& [device, dial] : dials) {
    if (const uint64_t below = dial.wrapped_below(); below != 0) wraps[device] = below;
    if (!dial.is_full()) continue;
    findings.add(
        {.kind = FindingKind::kDoubtfulClock,
         .message = fmt::format("device {}: the log covers a whole turn of the 44-bit clock, so the order "
                                "of its ops and the gaps between them may be wrong",
                                device),
         .device = device});
  }
  return wraps;
}

using DeviceCore = std::pair<uint16_t, CoreCoord>;

std::set<DeviceCore> find_dispatch_cores(RowSorter& rows, const SiteTable& sites) {
  const auto is_dispatch = [&](SiteId site) {
    return !SiteTable::is_built_in(site) && sites[site].role == Role::kDispatch;
  };
  bool has_any = false;
  for (uint32_t site = 0; site < sites.size(); ++site) has_any = has_any || is_dispatch(SiteId{site});
  std::set<DeviceCore> cores;
  if (!has_any) return cores;
  for (const auto& [ids, group] : rows.groups()) {
    const uint16_t device = ids.device;
    rows.sorted(group).each([&](const LogRow& row, uint64_t /*index*/) {
      if (is_dispatch(row.site)) cores.emplace(device, row.core);
    });
  }
  return cores;
}

// The streaming profiler's signals and keys have no op id. Each belongs to the kernel that its RISC was in.
class KernelStarts {
 public:
  KernelStarts(RowSorter& rows, const SiteTable& sites) : sites_(sites) {
    const auto is_untagged = [](const auto& entry) { return entry.first.op_id == OpId::kUntagged; };
    if (!sites.has_keyed_waits() || std::ranges::none_of(rows.groups(), is_untagged)) return;
    for (const auto& entry : rows.groups()) {
      rows.sorted(entry.second).each([&](const LogRow& row, uint64_t /*index*/) {
        if (row.role == LogRow::Role::kKernel && row.type == MarkerType::kZoneStart)
          starts_.emplace(Key(entry.first.device, row.place(), row.cycle), entry.first);
      });
    }
  }

  bool is_empty() const { return starts_.empty(); }

  void adopt(const LogRow& row, LogIds& ids) const {
    if (ids.op_id != OpId::kUntagged || row.type != MarkerType::kData ||
        !sync_marker_named(sites_[row.site].name))
      return;
    const auto after = starts_.upper_bound({ids.device, row.place(), row.cycle});
    if (after == starts_.begin()) return;
    const auto& [key, kernels] = *std::prev(after);
    if (std::get<0>(key) == ids.device && std::get<1>(key) == row.place()) ids = kernels;
  }

 private:
  using Key = std::tuple<uint16_t, uint64_t, uint64_t>;  // a device, a RISC and a cycle

  const SiteTable& sites_;
  std::map<Key, LogIds> starts_;
};

}  // namespace

std::unique_ptr<RowSorter> regrouped(RowSorter& rows, size_t held_rows, Profile& profile) {
  if (const std::string& arch = profile.run.chip.arch; arch == Chip().arch || has_harts(arch)) return nullptr;
  std::map<uint16_t, uint64_t> wraps = find_wraps(rows, profile.findings);
  const std::set<DeviceCore> dispatchers = find_dispatch_cores(rows, profile.sites);
  const KernelStarts kernels(rows, profile.sites);
  if (wraps.empty() && dispatchers.empty() && kernels.is_empty()) return nullptr;
  auto mended = std::make_unique<RowSorter>(held_rows);
  for (const auto& entry : rows.groups()) {
    const LogIds& old_ids = entry.first;
    const uint64_t wrapped_below = wraps[old_ids.device];
    rows.sorted(entry.second).each([&](const LogRow& old_row, uint64_t /*index*/) {
      mended->add([&](LogIds& ids, LogRow& row) {
        ids = old_ids;
        row = old_row;
        kernels.adopt(row, ids);
        if (row.cycle < wrapped_below) row.cycle += kWrapCycles;
        if (!dispatchers.contains({ids.device, row.core})) return true;
        if (row.type == MarkerType::kZoneStart) row.value = value_of(ids.op_id);
        row.role = LogRow::Role::kOther;
        ids = {.device = ids.device, .dispatcher = static_cast<uint8_t>(1 + index_of(row.risc))};
        return true;
      });
    });
  }
  mended->finish();
  return mended;
}

}  // namespace opstamp
