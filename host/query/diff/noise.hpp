// How much a figure differs between runs of the same thing.
#pragma once

#include <vector>

namespace opstamp {

// There must be some values.
double median_of(std::vector<double> values);

class Noise {
 public:
  // One figure, as each baseline has it.
  void add(const std::vector<double>& samples);
  // As a share of a figure's median: three standard deviations, or the most that any sample rose if that is
  // more. It is 0 until some figure has had two samples.
  double margin() const;

 private:
  double squares_ = 0;
  double freedom_ = 0;
  double greatest_rise_ = 0;
};

}  // namespace opstamp
