// Which of a report's ops its table lists, and in what order.
#pragma once

#include "host/query/report/line.hpp"

namespace opstamp::report {

enum class SortBy : uint8_t { kOrder, kTime, kGap, kTotal, kGain, kCores, kDram, kFlops, kName };
inline constexpr std::array<std::string_view, 9> kSortByNames{"order", "time", "gap",   "total", "gain",
                                                              "cores", "dram", "flops", "name"};

struct Listing {
  std::optional<SortBy>
      sort_by;  // if absent, by time where there is a `top`, and else in the order of the run
  std::optional<size_t> top;
};

// Figures fall, and names rise. With `top` in the order of the run, they are the longest ops.
std::vector<const RatedLine*> listed_ops(const std::vector<RatedLine>& ops, const Listing& listing);

}  // namespace opstamp::report
