#include "host/ingest/harts/lost_ops.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "host/base/hart_set.hpp"
#include "host/base/text.hpp"

namespace opstamp::harts {

// Nothing if several have gaps, since then any of them may be the one meant.
std::optional<RiscAddress> LostOps::only_hart() const {
  const auto is_of_first = [&](const Gap& gap) { return gap.hart == gaps_.front().hart; };
  return std::ranges::all_of(gaps_, is_of_first) ? std::optional(track_of_hart(gaps_.front().hart))
                                                 : std::nullopt;
}

void LostOps::give(Gap& gap, SentLaunch& launch) {
  launch.lost |= bit_of_hart(gap.hart);
  --gap.ops;
}

// The launches that can least do without this hart come first: those for which the later gaps have the fewest
// harts to spare.
void LostOps::share_within(size_t number) {
  Gap& gap = gaps_[number];
  const bool is_unsure = !only_hart();
  std::vector<std::pair<int, SentLaunch*>> takers;
  for (auto entry = list_.next(gap.hart, gap.first); entry != list_.end() && entry->first < gap.end;
       entry = list_.next(gap.hart, entry->first + 1)) {
    SentLaunch& launch = entry->second;
    if (launch.shortfall() == 0) continue;
    uint64_t others = 0;
    for (const Gap& later : std::span(gaps_).subspan(number + 1)) {
      if (later.first <= entry->first && LaunchList::is_open_to(launch, later.hart))
        others |= bit_of_hart(later.hart);
    }
    takers.emplace_back(std::popcount(others) - static_cast<int>(launch.shortfall()), &launch);
  }
  std::ranges::stable_sort(takers, {}, &decltype(takers)::value_type::first);
  takers.resize(std::min<uint64_t>(takers.size(), gap.ops));
  for (const auto& [spare, launch] : takers) {
    give(gap, *launch);
    launch->has_unsure_loss = is_unsure && launch->harts == 0;
  }
}

uint64_t LostOps::share_out(uint64_t harts_out_of_order) {
  std::ranges::stable_sort(gaps_, {}, &Gap::end);
  for (size_t number = 0; number < gaps_.size(); ++number) share_within(number);
  uint64_t out_of_place = 0;
  for (Gap& gap : gaps_) {
    const bool is_out_of_order = (harts_out_of_order & bit_of_hart(gap.hart)) != 0;
    for (auto entry = list_.next(gap.hart, 0); gap.ops != 0 && entry != list_.end();
         entry = list_.next(gap.hart, entry->first + 1)) {
      SentLaunch& launch = entry->second;
      // Where an id repeats, the gap's own place in the list is a guess.
      const bool is_repeated = list_.is_repeated(entry);
      if (launch.shortfall() == 0 || !(is_repeated || (is_out_of_order && !launch.names_harts()))) continue;
      give(gap, launch);
      out_of_place += is_repeated ? 0 : 1;
    }
  }
  return out_of_place;
}

void LostOps::report(FindingKind kind, const std::optional<RiscAddress>& where, const std::string& text) {
  findings_.add(where ? finding_at(kind, *where, text) : Finding{kind, text});
}

void LostOps::report_missing(const std::optional<RiscAddress>& where, const SentLaunch& first,
                             const SentLaunch& last, uint64_t missing) {
  report(FindingKind::kMissingLaunch, where,
         fmt::format(
             "{} of the launches from {} to {} did not run{}; the buffer has lost their records, and no "
             "longer says which",
             grouped(missing), describe_sent(first), describe_sent(last), where ? "" : " on enough harts"));
}

void LostOps::report_extra(const std::optional<RiscAddress>& where, uint64_t extra) {
  report(FindingKind::kUnexpectedLaunch, where,
         fmt::format("{} ran {} than sent; the buffer has lost their records, and no longer says which",
                     where ? "it" : "the harts", counted(extra, "more op")));
}

// Which of a gap's launches are left over is a matter of chance, so none is named.
void LostOps::report_left(bool has_all_counts) {
  uint64_t extra = 0;
  for (const Gap& gap : gaps_) {
    extra += gap.ops;
    uint64_t missing = 0;
    const SentLaunch* last = nullptr;
    for (auto entry = list_.next(gap.hart, gap.first); entry != list_.end() && entry->first < gap.end;
         entry = list_.next(gap.hart, entry->first + 1)) {
      if (entry->second.shortfall() == 0) continue;
      entry->second.missed |= bit_of_hart(gap.hart);
      last = &entry->second;
      ++missing;
    }
    if (last != nullptr) report_missing(only_hart(), list_.from(gap.first)->second, *last, missing);
  }
  if (has_all_counts && extra != 0) report_extra(only_hart(), extra);
}

}  // namespace opstamp::harts
