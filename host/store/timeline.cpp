#include "host/store/timeline.hpp"

#include <algorithm>
#include <cmath>

namespace opstamp {
namespace {

Estimate moment_of(const SyncPoint& point) {
  const double half = static_cast<double>(point.answered_ns - point.asked_ns) / 2;
  return {static_cast<double>(point.asked_ns) + half, half};
}

}  // namespace

void Timeline::add(const SyncPoint& point) {
  if (point.answered_ns < point.asked_ns) return;
  if (points_.empty() ||
      (point.cycle > points_.back().cycle && point.answered_ns > points_.back().answered_ns))
    points_.push_back(point);
}

std::optional<Estimate> Timeline::ns_at(uint64_t cycle) const {
  if (points_.empty()) return std::nullopt;
  const auto after = std::ranges::upper_bound(points_, cycle, {}, &SyncPoint::cycle);
  if (after == points_.begin() || after == points_.end()) {
    const SyncPoint& nearest = after == points_.end() ? points_.back() : points_.front();
    const double beyond =
        cycle < nearest.cycle ? -nominal_ns(nearest.cycle - cycle) : nominal_ns(cycle - nearest.cycle);
    return Estimate{moment_of(nearest).value + beyond,
                    moment_of(nearest).error + std::abs(beyond) * kMaxDriftPpm / (1e6 - kMaxDriftPpm)};
  }
  const SyncPoint& before = *std::prev(after);
  const double part =
      static_cast<double>(cycle - before.cycle) / static_cast<double>(after->cycle - before.cycle);
  return Estimate{std::lerp(moment_of(before).value, moment_of(*after).value, part),
                  std::lerp(moment_of(before).error, moment_of(*after).error, part)};
}

std::optional<double> Timeline::free_running_ns_at_cycle(uint64_t cycle) const {
  if (points_.empty()) return std::nullopt;
  const SyncPoint& first = points_.front();
  return moment_of(first).value +
         (cycle < first.cycle ? -nominal_ns(first.cycle - cycle) : nominal_ns(cycle - first.cycle));
}

std::optional<double> Timeline::free_running_ns_at_host(uint64_t host_ns) const {
  if (points_.empty()) return std::nullopt;
  const auto ns = static_cast<double>(host_ns);
  const auto moment = [](const SyncPoint& point) { return moment_of(point).value; };
  const auto lead = [&](const SyncPoint& point) {
    return free_running_ns_at_cycle(point.cycle).value_or(0) - moment(point);
  };
  const auto after =
      std::ranges::partition_point(points_, [&](const SyncPoint& point) { return moment(point) <= ns; });
  if (after == points_.begin()) return ns;
  const SyncPoint& before = *std::prev(after);
  if (after == points_.end()) return ns + lead(before);
  return ns +
         std::lerp(lead(before), lead(*after), (ns - moment(before)) / (moment(*after) - moment(before)));
}

std::optional<Estimate> Timeline::offset_ns() const {
  if (points_.empty()) return std::nullopt;
  const Estimate first = moment_of(points_.front());
  return Estimate{nominal_ns(points_.front().cycle) - first.value, first.error};
}

std::optional<Estimate> Timeline::drift_ppm() const {
  if (points_.size() < 2) return std::nullopt;
  const Estimate first = moment_of(points_.front());
  const Estimate last = moment_of(points_.back());
  const double elapsed = last.value - first.value;
  const double least_elapsed = elapsed - first.error - last.error;
  if (least_elapsed <= 0) return std::nullopt;
  const double counted = nominal_ns(points_.back().cycle - points_.front().cycle);
  return Estimate{(counted / elapsed - 1) * 1e6, (counted / least_elapsed - counted / elapsed) * 1e6};
}

}  // namespace opstamp
