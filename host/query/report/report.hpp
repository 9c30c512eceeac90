// The op table and the stacked summary of one or more inputs. docs/report.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "host/ingest/load.hpp"
#include "host/query/report/advice.hpp"
#include "host/query/report/listing.hpp"
#include "host/query/report/replays.hpp"
#include "host/query/report/stacked.hpp"
#include "host/query/report/window.hpp"

namespace opstamp::report {

class Balances;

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
  std::vector<std::string> ops;   // as OpFilter takes them
  std::vector<uint64_t> devices;  // empty for all
  Count active_experts;
  Listing listing;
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
  size_t recordings = 0;        // rows that were left out, as Ops::is_recording
  std::vector<Replay> replays;  // all of them, whatever the window
};

struct OpReport {
  std::vector<std::shared_ptr<const Ops>> tables;  // of the sources, which the lines refer to
  std::vector<Source> sources;
  std::vector<std::string> warnings;
  std::vector<RatedLine> ops;
  double time_ns = 0;
  double gap_ns = 0;
  std::vector<Stack> stacks;
  bool stacks_by_device = false;
  std::vector<std::string> advice;  // beyond each op's own
  std::vector<AdviceItem> ranked_advice;
  Listing listing;
  Number busy_ns;  // if ops overlap, the longest for which a device may have run any
  // The DRAM traffic of the ops that have a rate, over the time of all.
  Number dram_gb_per_s;
  Number dram_percent;

  size_t errors() const;
};

// The chip that an input is rated against, and its findings. Adds to `warnings`.
Source describe_source(const Loaded& input, const Options& options, std::vector<std::string>& warnings);

// All of an input's rows, in the order that they ran. They refer to `input.ops`.
std::vector<Line> lines_in_order(const Loaded& input, const Options& options, uint64_t first_id, size_t file);

// The line, with its rates and its label.
RatedLine rated(const Line& line, const Peaks& peaks, const Balances* balances,
                const Count& active_experts = {});

// One input for each host. Throws Error if one cannot be read, or the options leave no op.
OpReport make_report(const std::vector<std::filesystem::path>& inputs, const Options& options);

}  // namespace opstamp::report
