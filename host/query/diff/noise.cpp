#include "host/query/diff/noise.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace opstamp {

double median_of(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

void Noise::add(const std::vector<double>& samples) {
  if (samples.size() < 2) return;
  const double median = median_of(samples);
  if (median <= 0) return;
  const auto count = static_cast<double>(samples.size());
  const double mean = std::accumulate(samples.begin(), samples.end(), 0.0) / count;
  for (const double sample : samples) {
    squares_ += std::pow((sample - mean) / median, 2);
    greatest_rise_ = std::max(greatest_rise_, sample / median - 1);
  }
  freedom_ += count - 1;
}

double Noise::margin() const {
  return freedom_ == 0 ? 0 : std::max(3 * std::sqrt(squares_ / freedom_), greatest_rise_);
}

}  // namespace opstamp
