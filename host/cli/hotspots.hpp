#pragma once

#include <filesystem>

#include "host/render/hotspots/hotspots_text.hpp"

namespace opstamp::cli {

struct HotspotsArguments {
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> elves;
  hotspots::Flags flags;
  hotspots::View view;
  std::string by = "function";
  std::string format = "text";
  std::filesystem::path output;  // empty for standard output
  std::filesystem::path expect;
  bool strict = false;
};

int show_hotspots(const HotspotsArguments& arguments);

}  // namespace opstamp::cli
