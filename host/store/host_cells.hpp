#pragma once

#include <map>
#include <string>

namespace opstamp {

// What another file says of an op, word for word, by the names of the ops CSV's columns.
using HostCells = std::map<std::string, std::string, std::less<>>;

}  // namespace opstamp
