// The op table and the stacked summary of one or more inputs. docs/report.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/query/ops/input.hpp"
#include "host/query/report/op.hpp"
#include "host/query/report/stacked.hpp"
#include "host/query/report/window.hpp"

namespace opstamp::report {

struct Options {
  InputOptions input;
  WindowOptions window;
  std::optional<std::string> id_range;
  std::string arch;
  GroupBy group_by = GroupBy::kMemory;
  bool prints_signposts = false;
  bool merges_devices = true;
  bool shows_host_ops = true;
  bool keeps_file_order = false;
  bool gives_advice = true;
  bool gives_summary = true;
};

struct Problem {
  std::string kind;
  bool is_error = true;
  std::string message;
};

struct Source {
  std::string file;
  Peaks peaks;
  std::string window;
  size_t ops_outside = 0;
  bool ids_checked = false;
  std::vector<Problem> findings;
  size_t rows = 0;
};

struct Report {
  std::vector<Source> sources;
  std::vector<std::string> warnings;
  std::vector<Op> ops;
  double time_ns = 0;
  double gap_ns = 0;
  std::vector<Stack> stacks;
  bool stacks_by_device = false;
  std::vector<std::string> advice;  // beyond each op's own

  size_t errors() const;
};

// The first step of build_report(): adds the input to the report's sources, and returns all its rows in the
// order that they ran. It must have streamed past `balances`.
std::vector<Op> add_source(Report& report, const Input& input, const BalanceSink& balances,
                           const Options& options);

// One input for each host. Throws Error if one cannot be read, or the options leave no op.
Report build_report(const std::vector<std::filesystem::path>& inputs, const Options& options);

}  // namespace opstamp::report
