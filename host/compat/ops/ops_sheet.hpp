// An ops CSV as text, ours or tt-metal's.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>
#include "host/store/host_cells.hpp"

namespace opstamp {

struct OpsSheet {
  std::vector<std::string> columns;
  // Each has a cell for each column. Numbers have a decimal point and no grouping.
  std::vector<std::vector<std::string>> rows;
};

}  // namespace opstamp
