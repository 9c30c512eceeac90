// An ops CSV as text, ours or tt-metal's. Reports work from this, so that they treat both alike.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace opstamp {

// What another file says of an op, by the names of our columns.
using HostCells = std::map<std::string, std::string, std::less<>>;

struct OpsSheet {
  std::vector<std::string> columns;
  // Each has a cell for each column. Numbers have a decimal point and no grouping.
  std::vector<std::vector<std::string>> rows;
};

}  // namespace opstamp
