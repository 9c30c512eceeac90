#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace opstamp::cli {

struct ExplainArguments {
  std::filesystem::path input;
  std::vector<std::string> ops;
  std::vector<std::string> changes;
  uint64_t top = 10;
  bool json = false;
  std::filesystem::path expect;
  bool strict = false;
};

int explain_ops(const ExplainArguments& arguments);

}  // namespace opstamp::cli
