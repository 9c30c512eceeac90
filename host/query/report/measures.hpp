// Hardware counters and NoC events, over all the ops of a name.
#pragma once

#include "host/query/report/line.hpp"

namespace opstamp::report {

struct NamedMeasure {
  std::string_view op_name;
  Measure measure;  // a listed figure's value is the mean
};

// The names with the most device time come first, and in each the greatest values.
std::vector<NamedMeasure> measures_by_op_name(const std::vector<RatedLine>& ops);

}  // namespace opstamp::report
