#include "host/import/named_pairing.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/model/text.hpp"

namespace opstamp {
namespace {

class NamedPairing {
 public:
  NamedPairing(const Origin& origin, std::span<const LogRow> rows, const std::string& file, Profile& profile)
      : rows_(rows),
        file_(file),
        profile_(profile),
        run_{.origin = origin},
        trust_(rows.size()),
        is_kept_(rows.size(), true) {}

  RiscRun pair(ProfileSink& sink) {
    flag_times();
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].type == MarkerType::kZoneStart) stack_of(i).push_back(i);
      if (rows_[i].type == MarkerType::kZoneEnd) close(i);
    }
    for (const std::vector<size_t>& stack : stacks_) {
      for (const size_t begin : stack) report_open(begin);
    }
    std::vector<Marker> markers;
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (!is_kept_[i]) continue;
      const Marker& marker = markers.emplace_back(
          Marker{rows_[i].cycle, rows_[i].value, rows_[i].site, rows_[i].type, trust_[i]});
      if (marker.type == MarkerType::kZoneTotal) run_.totals.push_back(marker);
    }
    run_.kept_markers = markers.size();
    sink.markers(run_.origin, markers);
    sink.zones(run_.origin, zones_);
    sink.run_ended(run_);
    return std::move(run_);
  }

 private:
  // Firmware and kernel zones are paired apart, so that a stale marker among them spoils neither.
  std::vector<size_t>& stack_of(size_t row) { return stacks_.at(static_cast<size_t>(rows_[row].role)); }
  const std::string& name_of_row(size_t row) const { return profile_.sites[rows_[row].site].name; }

  void report(FindingKind kind, size_t row, std::string_view text) {
    const Origin& origin = run_.origin;
    Finding finding =
        finding_at(kind, origin.where,
                   fmt::format("in op {}, {} ({}:{})", value_of(origin.op_id), text, file_, rows_[row].line));
    finding.op_id = origin.op_id;
    finding.serial = origin.serial;
    if (!name_of_row(row).empty()) finding.zone = name_of_row(row);
    profile_.findings.add(std::move(finding));
  }

  void flag_times() {
    const auto cycle_of = [&](MarkerType type, uint64_t otherwise) {
      const auto row = std::ranges::find_if(rows_, [&](const LogRow& other) {
        return other.role == LogRow::Role::kFirmware && other.type == type;
      });
      return row == rows_.end() ? otherwise : row->cycle;
    };
    const uint64_t first = cycle_of(MarkerType::kZoneStart, 0);
    const uint64_t last = cycle_of(MarkerType::kZoneEnd, UINT64_MAX);
    bool is_reported = false;
    for (size_t i = 0; i < rows_.size() && first <= last; ++i) {
      // A total has no moment of its own, and firmware may write counters out after its zone.
      const bool may_be_late = rows_[i].type == MarkerType::kData && name_of_row(i).empty();
      if (rows_[i].type == MarkerType::kZoneTotal ||
          (rows_[i].cycle >= first && (rows_[i].cycle <= last || may_be_late)))
        continue;
      trust_[i] = Trust::kAnomalous;
      if (std::exchange(is_reported, true)) continue;
      report(FindingKind::kClockAnomaly, i,
             fmt::format(
                 "\"{}\" at cycle {} is outside its own firmware zone; such markers are left out of spans",
                 name_of_row(i), rows_[i].cycle));
    }
  }

  void report_open(size_t begin) {
    report(FindingKind::kOpenZone, begin,
           fmt::format("the zone \"{}\" began at cycle {} and never ended", name_of_row(begin),
                       rows_[begin].cycle));
    if (Interval* interval = interval_of(begin); interval != nullptr && trust_[begin] == Trust::kExact)
      interval->begin_cycle = rows_[begin].cycle;
  }

  Interval* interval_of(size_t row) {
    if (rows_[row].role == LogRow::Role::kOther) return nullptr;
    return rows_[row].role == LogRow::Role::kKernel ? &run_.kernel : &run_.firmware;
  }

  void close(size_t end) {
    // Deeper than this, a match would be a stranger.
    constexpr size_t kMaxSearch = 4096;
    std::vector<size_t>& stack = stack_of(end);
    const auto limit = stack.rbegin() + std::min(stack.size(), kMaxSearch);
    const auto match = std::find_if(stack.rbegin(), limit, [&](size_t begin) {
      return rows_[begin].site == rows_[end].site || name_of_row(begin) == name_of_row(end);
    });
    if (match == limit) {
      is_kept_[end] = false;
      const std::string inside =
          stack.empty() ? "" : fmt::format("; the innermost open zone is \"{}\"", name_of_row(stack.back()));
      report(FindingKind::kUnpairedMarker, end,
             fmt::format("\"{}\" ends at cycle {} without having begun{}", name_of_row(end), rows_[end].cycle,
                         inside));
      if (Interval* interval = interval_of(end); interval != nullptr && trust_[end] == Trust::kExact)
        interval->end_cycle = rows_[end].cycle;
      return;
    }
    const size_t begin = *match;
    // A stale begin sorts before the zones that are really around it.
    const bool is_stale = trust_[begin] != Trust::kExact;
    for (; !is_stale && stack.back() != begin; stack.pop_back()) {
      report_open(stack.back());
      is_kept_[stack.back()] = false;
    }
    std::erase(stack, begin);
    if (is_stale || trust_[end] != Trust::kExact) return;
    const size_t depth =
        rows_[end].role == LogRow::Role::kOther ? 2 + stack.size() : static_cast<size_t>(rows_[end].role) - 1;
    zones_.push_back({rows_[begin].site, static_cast<uint32_t>(depth), rows_[begin].cycle, rows_[end].cycle});
    if (Interval* interval = interval_of(end))
      *interval = {interval->begin_cycle.value_or(rows_[begin].cycle), rows_[end].cycle};
  }

  std::span<const LogRow> rows_;
  const std::string& file_;
  Profile& profile_;
  RiscRun run_;
  std::vector<Trust> trust_;
  std::vector<bool> is_kept_;
  std::array<std::vector<size_t>, 3> stacks_;  // by role
  std::vector<Zone> zones_;
};

}  // namespace

RiscRun pair_rows(const Origin& origin, std::span<const LogRow> rows, const std::string& file,
                  Profile& profile, ProfileSink& sink) {
  return NamedPairing(origin, rows, file, profile).pair(sink);
}

}  // namespace opstamp
