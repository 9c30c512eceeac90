#include "host/query/report/listing.hpp"

#include <algorithm>

namespace opstamp::report {
namespace {

Number figure_to_sort(const RatedLine& op, SortBy sort_by) {
  switch (sort_by) {
    case SortBy::kGap: return op.gap_ns;
    case SortBy::kTotal: return op.total_percent;
    case SortBy::kGain: return op.gain_ns();
    case SortBy::kCores: return op.cores;
    case SortBy::kDram: return op.dram_percent;
    case SortBy::kFlops: return op.flops_percent;
    default: return op.time_ns;
  }
}

}  // namespace

std::vector<const RatedLine*> listed_ops(const std::vector<RatedLine>& ops, const Listing& listing) {
  const SortBy sort_by = listing.sort_by.value_or(listing.top ? SortBy::kTime : SortBy::kOrder);
  const bool is_whole_run = sort_by == SortBy::kOrder && !listing.top;
  std::vector<const RatedLine*> listed;
  listed.reserve(ops.size());
  for (const RatedLine& op : ops) {
    if (op.is_op() || is_whole_run) listed.push_back(&op);
  }
  if (is_whole_run) return listed;
  if (sort_by == SortBy::kName) {
    std::ranges::stable_sort(listed, {}, &RatedLine::label);
  } else {
    std::ranges::stable_sort(listed, std::greater(),
                             [&](const RatedLine* op) { return figure_to_sort(*op, sort_by); });
  }
  listed.resize(std::min(listed.size(), listing.top.value_or(SIZE_MAX)));
  if (sort_by == SortBy::kOrder) std::ranges::sort(listed);
  return listed;
}

}  // namespace opstamp::report
