#include "host/store/op_measures.hpp"

#include "host/store/point_fields.hpp"
#include "host/store/zone_walk.hpp"

namespace opstamp {

void OpMeasures::add_launch(size_t row, std::span<const RiscRun> runs, const SiteTable& sites) {
  while (plain_sites_ < sites.size() && sites[static_cast<SiteId>(plain_sites_)].payload == Payload::kNumber)
    ++plain_sites_;
  if (plain_sites_ == sites.size()) return;
  std::map<SiteId, Measure> by_site;
  for (const RiscRun& run : runs) {
    walk_points(run, [&](const Marker& point) {
      const Site& site = sites[point.site];
      if (site.payload == Payload::kNumber || point.type != MarkerType::kData) return;
      Measure& measure = by_site[point.site];
      measure.name = site.name;
      ++measure.count;
      measure.value += static_cast<double>(shown_value(site, point.value));
      if (site.payload == Payload::kCounter) {
        measure.reference_cycles += CounterReading::unpack(point.value).reference_cycles;
      } else {
        measure.kind = Measure::Kind::kNocEvent;
      }
    });
  }
  for (const auto& [site, measure] : by_site) add(row, measure);
}

void OpMeasures::add(size_t row, Measure measure) {
  measure.name = *names_.emplace(measure.name).first;
  const Range range = ranges_[row].value_or(Range{static_cast<uint32_t>(measures_.size())});
  ranges_.set(row, Range{range.first, range.size + 1});
  measures_.push_back(measure);
}

std::span<const Measure> OpMeasures::operator[](size_t row) const {
  const Range range = ranges_.or_zero(row);
  return std::span(measures_).subspan(range.first, range.size);
}

}  // namespace opstamp
