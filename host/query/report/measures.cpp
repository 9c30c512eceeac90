#include "host/query/report/measures.hpp"

#include <algorithm>
#include <map>

namespace opstamp::report {

std::vector<NamedMeasure> measures_by_op_name(const std::vector<RatedLine>& ops) {
  std::map<std::tuple<std::string_view, Measure::Kind, std::string_view>, Measure> totals;
  std::map<std::string_view, double> time_ns;
  for (const RatedLine& op : ops) {
    const std::span<const Measure> measures = op.ops->measures[op.row];
    if (!measures.empty()) time_ns[op.name()] += op.time_ns.value_or(0);
    for (const Measure& measure : measures) {
      Measure& total =
          totals.try_emplace({op.name(), measure.kind, measure.name}, Measure{measure.kind, measure.name})
              .first->second;
      total.count += measure.count;
      total.value += measure.value;
      total.reference_cycles += measure.reference_cycles;
    }
  }
  std::vector<NamedMeasure> named;
  for (auto& [key, total] : totals) {
    if (total.kind == Measure::Kind::kListed) total.value /= static_cast<double>(total.count);
    named.push_back({std::get<0>(key), total});
  }
  std::ranges::stable_sort(named, {}, [&](const NamedMeasure& of) {
    return std::tuple(-time_ns.at(of.op_name), of.op_name, of.measure.kind, -of.measure.value);
  });
  return named;
}

}  // namespace opstamp::report
