#include "host/render/html/advice_json.hpp"

#include "host/base/graph/arguments.hpp"
#include "host/query/report/merge.hpp"
#include "host/query/report/report.hpp"

namespace opstamp::page {

Json advice_json(const std::vector<report::Line>& lines, const report::Peaks& peaks,
                 const report::Balances& balances) {
  // Every run writes a page, and rating a long one's ops would slow it.
  constexpr size_t kMostLines = 20'000;
  constexpr size_t kMostItems = 8;
  constexpr size_t kTextBytes = 600;
  Json json = Json::array();
  if (lines.size() > kMostLines) {
    json.push_back({{"headline", "For a profile this long, opstamp report ranks the advice."},
                    {"points", Json::array()}});
    return json;
  }
  std::vector<report::Line> window = lines;
  report::cut_window(window, {});
  std::vector<report::RatedLine> ops;
  double device_ns = 0;
  for (const report::Line& line : report::merge_devices(std::move(window))) {
    report::add_advice(ops.emplace_back(report::rated(line, peaks, &balances)), peaks);
    device_ns += line.time_ns.value_or(0);
  }
  for (const report::AdviceItem& item : report::rank_advice(ops)) {
    if (json.size() == kMostItems) break;
    Json points = Json::array();
    for (const report::AdvicePoint& point : item.points)
      points.push_back({graph::shortened(report::sentence_of(point, ops), kTextBytes), ops[point.op].id});
    json.push_back({{"headline", graph::shortened(report::headline_of(item, device_ns), kTextBytes)},
                    {"points", std::move(points)}});
  }
  for (const std::string& advice : report::advise_on_run(ops))
    json.push_back({{"headline", graph::shortened(advice, kTextBytes)}, {"points", Json::array()}});
  return json;
}

}  // namespace opstamp::page
