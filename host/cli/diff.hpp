#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opstamp::cli {

struct DiffArguments {
  std::vector<std::filesystem::path> profiles;  // the last is the new one
  std::vector<std::filesystem::path> baselines;
  std::filesystem::path budget;
  std::optional<std::string> start_signpost, end_signpost;
  std::string gate = "each";
  std::filesystem::path expect, expect_base, expect_next;
  std::vector<std::string> ops;
  std::optional<std::string> max_regression;
  std::string min_ns = "0";
  std::string format = "text";
  std::filesystem::path output;
  bool all = false;
  bool strict = false;
};

int diff_profiles(const DiffArguments& arguments);

}  // namespace opstamp::cli
