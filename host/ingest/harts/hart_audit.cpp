#include "host/ingest/harts/hart_audit.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "host/capture/frames/firmware.hpp"

namespace opstamp::harts {
namespace {

// A task may be switched out between a marker's read of the clock and its write, so this many are kept.
constexpr size_t kPassedMarkers = 65536;

Witnessed::Type type_of(const LogRecord& record) {
  switch (record.type) {
    case LogRecord::kBegin: return Witnessed::kBegin;
    case LogRecord::kEvent: return Witnessed::kEvent;
    case LogRecord::kData: return Witnessed::kData;
    case LogRecord::kOpBegin: return Witnessed::kKernelBegin;
    case LogRecord::kOpEnd: return Witnessed::kKernelEnd;
    default: return Witnessed::kEnd;
  }
}

std::string describe_marker(uint32_t type, uint64_t cycle, std::optional<uint64_t> value) {
  const std::map<uint32_t, std::string_view> words{{Witnessed::kBegin, "a zone's begin"},
                                                   {Witnessed::kEnd, "a zone's end"},
                                                   {Witnessed::kEvent, "an event"},
                                                   {Witnessed::kData, "a data marker"},
                                                   {Witnessed::kKernelBegin, "an op's begin"},
                                                   {Witnessed::kKernelEnd, "an op's end"}};
  return fmt::format("{} at cycle {}{}", words.contains(type) ? words.at(type) : "a marker", cycle,
                     value ? fmt::format(" with the value {}", *value) : "");
}

// A witness has a site only where the probe can name one, and a value only if it was given what is stored.
bool agrees(const Witnessed& seen, const LogRecord& record) {
  return seen.reserved == 0 && seen.type == type_of(record) &&
         (seen.count == 0 || seen.value == record.value) &&
         (seen.image == 0 || record.is_end() || seen.site == (record.site & kSiteAddressMask));
}

}  // namespace

uint64_t HartAudit::clock_at(uint64_t trace_cycle) const {
  return start_cycle_ + (trace_cycle - trace_start_.value_or(0)) / info_.cycles_per_tick;
}

// With a slower clock, nothing says when in its tick the first read fell.
uint64_t HartAudit::slack() const {
  return (uint64_t{info_.slack_cycles} + info_.cycles_per_tick - 1) / info_.cycles_per_tick +
         (info_.cycles_per_tick > 1 ? 1 : 0);
}

void HartAudit::add(const Witnessed& seen) {
  if (seen.type == Witnessed::kStart) {
    trace_start_ = seen.cycle;
  } else if (seen.type == Witnessed::kCount) {
    count_ = seen.value;
    trace_end_ = seen.cycle;
  } else if (seen.type == Witnessed::kTotal) {
    traced_sums_[seen.site] = {uint64_t{seen.max_cycles} << 32 | seen.count, seen.value};
  } else {
    // One with a value is written once that is stored, which may be after a handler's.
    auto later = waiting_.end();
    while (later != waiting_.begin() && std::prev(later)->cycle > seen.cycle && waiting_.end() - later < 4096)
      --later;
    waiting_.insert(later, seen)->reserved = 0;
  }
}

std::string HartAudit::check(const LogRecord& record) {
  if (!has_trace()) return "";
  if (record.type == LogRecord::kTotal) {
    Sum& sum = kept_sums_[record.site & (OPSTAMP_DUMP_SUM_SITE - 1)];
    sum = {sum.count + record.sum.count, sum.cycles + record.value, sum.totals + 1};
    return "";
  }
  const auto first = std::ranges::lower_bound(waiting_, record.cycle - std::min(record.cycle, slack()), {},
                                              [&](const Witnessed& seen) { return clock_at(seen.cycle); });
  for (auto seen = first; seen != waiting_.end() && clock_at(seen->cycle) <= record.cycle + slack(); ++seen) {
    if (!agrees(*seen, record)) continue;
    seen->reserved = 1;
    // An op's edge is that of its firmware zone, and of its kernel zone.
    matched_ += record.is_marker() ? 1 : 2;
    while (!waiting_.empty() && waiting_.front().reserved != 0) waiting_.pop_front();
    return "";
  }
  auto nearest = first;
  const auto distance = [&](const Witnessed& seen) {
    return std::max(clock_at(seen.cycle), record.cycle) - std::min(clock_at(seen.cycle), record.cycle);
  };
  if (first != waiting_.begin() &&
      (first == waiting_.end() || distance(*std::prev(first)) < distance(*first)))
    --nearest;
  const bool has_value = record.type == LogRecord::kData || record.type == LogRecord::kOpBegin;
  return fmt::format(
      "the profile has {}, where the retire trace has {}",
      describe_marker(type_of(record), record.cycle, has_value ? std::optional(record.value) : std::nullopt),
      nearest == waiting_.end()
          ? "nothing"
          : describe_marker(nearest->type, clock_at(nearest->cycle),
                            nearest->count != 0 ? std::optional(nearest->value) : std::nullopt) +
                (distance(*nearest) == 0 && nearest->type == type_of(record) && !has_value
                     ? " of another site"
                     : ""));
}

void HartAudit::pass(uint64_t cycle) {
  while (waiting_.size() > kPassedMarkers && clock_at(waiting_[kPassedMarkers].cycle) < cycle)
    waiting_.pop_front();
}

std::vector<std::string> HartAudit::finish(const Counts& counts) {
  std::vector<std::string> faults;
  if (!count_) return faults;
  if (*count_ - counts.markers > counts.unfinished) {
    faults.push_back(fmt::format("the retire trace has {}, and the profile accounts for {}, kept or lost",
                                 counted(*count_, "marker"), grouped(counts.markers)));
  }
  // The trace has no sums if a task was switched out inside one.
  for (const auto& [site, traced] : counts.has_all_totals ? traced_sums_ : std::map<uint32_t, Sum>()) {
    const Sum& kept = kept_sums_[site];
    const uint64_t difference = std::max(kept.cycles, traced.cycles / info_.cycles_per_tick) -
                                std::min(kept.cycles, traced.cycles / info_.cycles_per_tick);
    if (kept.count == traced.count && difference <= 2 * slack() * kept.count) {
      matched_ += kept.totals;
    } else {
      faults.push_back(
          fmt::format("a sum zone has {} and {} in the profile, and {} and {} in the retire trace",
                      counted(kept.count, "pass"), counted(kept.cycles, "cycle"), grouped(traced.count),
                      grouped(traced.cycles / info_.cycles_per_tick)));
    }
  }
  return faults;
}

}  // namespace opstamp::harts
