// What to try next, with the figures that suggest it.
#pragma once

#include <string>
#include <vector>

#include "host/query/report/line.hpp"

namespace opstamp::report {

// The op must have been rated.
std::vector<std::string> advise_on_op(const RatedLine& op, const Peaks& peaks);

// Fills in its `tips` and `advice`.
void add_advice(RatedLine& op, const Peaks& peaks);

// The tips of one kind, on ops of one name.
struct AdvicePoint {
  Tip example;    // the one with the greatest gain
  size_t op = 0;  // whose it is, as a place among the ops
  size_t ops = 0;
  double gain_ns = 0;
};

// All the ops of one name.
struct AdviceItem {
  std::string name;
  size_t ops = 0;
  double time_ns = 0;
  double gain_ns = 0;
  std::vector<AdvicePoint> points;
};

// After add_advice(). Items, and the points of each, come with the greatest gain first.
std::vector<AdviceItem> rank_advice(const std::vector<RatedLine>& ops);

std::string headline_of(const AdviceItem& item, double device_ns);
std::string sentence_of(const AdvicePoint& point, const std::vector<RatedLine>& ops);

// On host ops and gaps, and on what else to record.
std::vector<std::string> advise_on_run(const std::vector<RatedLine>& ops);

}  // namespace opstamp::report
