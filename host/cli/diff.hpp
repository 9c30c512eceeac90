#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opstamp::cli {

struct DiffArguments {
  std::filesystem::path base, next;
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
