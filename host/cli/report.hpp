#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace opstamp::cli {

struct ReportArguments {
  std::vector<std::filesystem::path> inputs;
  std::filesystem::path expect;
  std::optional<std::string> start_signpost;
  std::optional<std::string> end_signpost;
  std::vector<std::string> ops;
  std::optional<std::string> id_range;
  std::string group_by = "memory";
  std::string arch;
  std::filesystem::path csv;
  std::filesystem::path summary_file;
  double min_percentage = 0.5;
  bool strict = false;
  bool ignore_signposts = false;
  bool print_signposts = false;
  bool no_merge_devices = false;
  bool no_host_ops = false;
  bool no_stack_by_in0 = false;
  bool no_summary = false;
  bool no_advice = false;
  bool raw_op_codes = false;
  bool tracing_mode = false;
  bool color = false;
  bool no_color = false;
  bool json = false;
  std::vector<uint64_t> devices;
  std::optional<uint64_t> active_experts;
  std::optional<size_t> top;
  std::string sort;
  bool all = false;
  bool classic_colors = false;
};

int print_report(const ReportArguments& arguments);

}  // namespace opstamp::cli
