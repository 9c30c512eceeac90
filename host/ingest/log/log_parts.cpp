#include "host/ingest/log/log_parts.hpp"

#include <algorithm>
#include <bitset>
#include <set>

namespace opstamp {
namespace {

// Two RISCs that have one name give firmware zones that are all whole, and overlap.
std::set<uint64_t> shared_places(const RowRange& rows) {
  struct Nesting {
    int64_t depth = 0;
    bool overlaps = false;
    bool lacks_begin = false;
  };
  std::set<uint64_t> shared;
  uint64_t place = UINT64_MAX;
  Nesting nesting;
  const auto end_place = [&] {
    if (nesting.overlaps && !nesting.lacks_begin && nesting.depth == 0) shared.insert(place);
    nesting = {};
  };
  rows.each([&](const LogRow& row, uint64_t /*index*/) {
    if (row.role != LogRow::Role::kFirmware) return;
    if (row.place() != place) end_place();
    place = row.place();
    nesting.depth += row.type == MarkerType::kZoneStart ? 1 : -1;
    nesting.overlaps = nesting.overlaps || nesting.depth > 1;
    nesting.lacks_begin = nesting.lacks_begin || nesting.depth < 0;
  });
  end_place();
  return shared;
}

// Some cores' parts, which are taken for one launch.
struct Cluster {
  std::vector<LogPart*> parts;
  std::set<CoreCoord> cores;
  uint64_t start_cycle = UINT64_MAX;
  uint64_t end_cycle = 0;
  // Of the kernels if there are any, since a core's firmware may start while the op before still runs.
  uint64_t busy_from = UINT64_MAX;
  uint64_t busy_until = 0;
  bool is_doubtful = false;

  bool shares_a_core_with(const Cluster& other) const {
    return std::ranges::any_of(other.cores, [&](CoreCoord core) { return cores.contains(core); });
  }

  void take(const Cluster& other) {
    parts.insert(parts.end(), other.parts.begin(), other.parts.end());
    cores.insert(other.cores.begin(), other.cores.end());
    start_cycle = std::min(start_cycle, other.start_cycle);
    end_cycle = std::max(end_cycle, other.end_cycle);
    busy_from = std::min(busy_from, other.busy_from);
    busy_until = std::max(busy_until, other.busy_until);
  }
};

std::vector<Cluster> launches_of_each_core(std::vector<LogPart>& parts) {
  std::vector<Cluster> launches;
  const LogPart* last = nullptr;
  for (LogPart& part : parts) {
    if (last == nullptr || last->launch != part.launch || last->core != part.core) launches.emplace_back();
    launches.back().take({{&part},
                          {part.core},
                          part.start_cycle,
                          part.end_cycle,
                          part.kernel_begin_cycle,
                          part.kernel_end_cycle});
    last = &part;
  }
  for (Cluster& launch : launches) {
    if (launch.busy_from > launch.busy_until)
      std::tie(launch.busy_from, launch.busy_until) = std::pair(launch.start_cycle, launch.end_cycle);
  }
  std::ranges::stable_sort(launches, {}, &Cluster::busy_from);
  return launches;
}

// Joins each to the one before, if they have no core in common and belong_together(before, next).
void join_neighbours(std::vector<Cluster>& clusters, auto belong_together) {
  std::vector<Cluster> joined;
  for (Cluster& next : clusters) {
    if (!joined.empty() && !joined.back().shares_a_core_with(next) && belong_together(joined.back(), next)) {
      joined.back().take(next);
    } else {
      joined.push_back(std::move(next));
    }
  }
  clusters = std::move(joined);
}

}  // namespace

void split_into_parts(const LogIds& ids, const RowRange& rows, std::vector<LogPart>& parts) {
  constexpr uint64_t kNone = UINT64_MAX;
  const std::set<uint64_t> shared = shared_places(rows);
  parts.clear();
  uint64_t place = kNone;
  bool has_begin = false;
  uint64_t end = kNone;
  // The last part on each side of `end`. A second end shows that the later side is a launch that lost its
  // begin.
  LogPart until_end;
  LogPart after_end;
  size_t depth = 0;
  const auto start_part = [&](const LogRow& row, uint64_t first, uint64_t cycle) {
    if (!parts.empty()) parts.back().size = first - parts.back().first;
    parts.push_back(
        {.first = first, .start_cycle = cycle, .end_cycle = cycle, .core = row.core, .risc = row.risc});
    place = row.place();
    has_begin = false;
    end = kNone;
    depth = 0;
  };
  const auto split_at_end = [&](const LogRow& row) {
    parts.back() = until_end;
    start_part(row, end + 1, after_end.start_cycle);
    parts.back().kernel_begin_cycle = after_end.kernel_begin_cycle;
    parts.back().kernel_end_cycle = after_end.kernel_end_cycle;
  };
  const auto take_firmware = [&](const LogRow& row, uint64_t index) {
    if (row.type == MarkerType::kZoneEnd) {
      if (depth > 0 && --depth > 0) return;
      if (end != kNone) split_at_end(row);
      end = index;
      until_end = parts.back();
      until_end.end_cycle = row.cycle;
    } else if (depth > 0 && shared.contains(place)) {
      parts.back().is_shared = true;
      ++depth;
    } else {
      if (has_begin || (end != kNone && ids.op_id == OpId::kUntagged)) start_part(row, index, row.cycle);
      has_begin = true;
      depth = 1;
      parts.back().start_cycle = row.cycle;
      parts.back().kernel_begin_cycle = UINT64_MAX;
    }
  };
  rows.each([&](const LogRow& row, uint64_t index) {
    if (row.place() != place) start_part(row, index, row.cycle);
    if (index == end + 1) after_end = {.start_cycle = row.cycle};
    if (row.role == LogRow::Role::kOther) return;
    if (row.role == LogRow::Role::kFirmware) take_firmware(row, index);
    parts.back().end_cycle = row.cycle;
    if (row.role != LogRow::Role::kKernel) return;
    for (LogPart* part : {&parts.back(), &after_end}) {
      part->kernel_begin_cycle = std::min(part->kernel_begin_cycle, row.cycle);
      part->kernel_end_cycle = row.cycle;
    }
  });
  parts.back().size = rows.size() - parts.back().first;
}

void number_launches(std::vector<LogPart>& parts) {
  const auto order = [](const LogPart& part) { return std::pair(part.start_cycle, part.first); };
  uint32_t last_number = 0;
  for (auto first = parts.begin(); first != parts.end();) {
    const auto end =
        std::find_if(first, parts.end(), [&](const LogPart& part) { return part.core != first->core; });
    std::ranges::sort(first, end, {}, order);
    std::bitset<kRiscValues> riscs_seen;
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

bool can_join_by_number(std::span<const LogPart> parts) {
  uint64_t earlier_end = 0;  // of the kernels of lower numbers
  uint64_t end = 0;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0 && parts[i].launch != parts[i - 1].launch) earlier_end = end;
    if (parts[i].kernel_begin_cycle < earlier_end) return false;
    end = std::max(end, parts[i].kernel_end_cycle);
  }
  std::map<CoreCoord, uint32_t> last_numbers;
  for (const LogPart& part : parts) last_numbers[part.core] = part.launch;
  return std::ranges::all_of(last_numbers,
                             [&](const auto& core) { return core.second == parts.back().launch; });
}

void join_by_time(std::vector<LogPart>& parts, uint64_t near_cycles) {
  std::vector<Cluster> clusters = launches_of_each_core(parts);
  join_neighbours(clusters, [](const Cluster& before, const Cluster& next) {
    return next.busy_from <= before.busy_until;
  });
  join_neighbours(clusters, [&](Cluster& before, Cluster& next) {
    const bool is_near = next.busy_from <= before.busy_until + near_cycles;
    if (!is_near || next.start_cycle > before.end_cycle) before.is_doubtful = next.is_doubtful = true;
    return is_near;
  });
  // A core ran twice while others ran once, so which of its launches is theirs is a guess.
  for (size_t next = 1; next < clusters.size(); ++next) {
    if (clusters[next].busy_from < clusters[next - 1].busy_until)
      clusters[next].is_doubtful = clusters[next - 1].is_doubtful = true;
  }
  for (uint32_t number = 0; number < clusters.size(); ++number) {
    for (LogPart* part : clusters[number].parts) {
      part->launch = number;
      part->is_doubtful = clusters[number].is_doubtful;
    }
  }
  std::ranges::stable_sort(parts, {}, [](const LogPart& part) { return std::pair(part.launch, part.core); });
}

}  // namespace opstamp
