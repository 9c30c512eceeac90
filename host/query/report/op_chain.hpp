// One device's ops, laid end to end by their gaps. Ops on sub-devices run at once, and a gap is then
// negative.
#pragma once

#include <algorithm>

namespace opstamp::report {

class OpChain {
 public:
  // A gap runs from the end of the op before. The first one's is passed over.
  void add(double gap_ns, double time_ns) {
    const double start_ns = is_empty_ ? 0 : last_end_ns_ + gap_ns;
    last_end_ns_ = start_ns + time_ns;
    first_start_ns_ = std::min(first_start_ns_, start_ns);
    latest_end_ns_ = std::max(latest_end_ns_, last_end_ns_);
    is_empty_ = false;
  }

  double span_ns() const { return latest_end_ns_ - first_start_ns_; }

 private:
  double first_start_ns_ = 0;
  double last_end_ns_ = 0;
  double latest_end_ns_ = 0;
  bool is_empty_ = true;
};

}  // namespace opstamp::report
