#pragma once

#include <filesystem>
#include <string>

#include "host/query/zones/selection.hpp"

namespace opstamp::cli {

struct ZonesArguments {
  std::filesystem::path input;
  std::filesystem::path expect;
  ZoneFlags flags;
  std::string format = "text";
  bool corrected = false;
  bool strict = false;
};

int show_zones(const ZonesArguments& arguments);

}  // namespace opstamp::cli
