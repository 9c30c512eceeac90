// The commands of the CLI. Each returns its exit status, or throws Error.
#pragma once

#include <algorithm>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/base/profiler_options.hpp"
#include "host/base/tensor/request.hpp"

namespace opstamp::cli {

enum ExitStatus : int { kClean = 0, kFailed = 1, kUnusable = 2 };

struct OutputArguments {
  std::filesystem::path folder = "out";
  std::string only;
  bool strict = false;
  std::filesystem::path expect;
};

struct RunArguments {
  std::filesystem::path workload;  // empty for the demo
  OutputArguments output;
  uint64_t seed = 1;
  uint64_t start_cycle = 0;
  uint64_t max_cycles = 50'000'000;
  std::string dispatch = "fast";
  bool no_program_cache = false;
  bool audit = false;
  bool no_profile = false;
  bool no_dispatch = false;
  std::vector<std::string> injections;
  std::filesystem::path firmware;
  std::filesystem::path waves;
  std::vector<uint16_t> waves_core{0, 0};
  std::string core = "opstamp";
  uint64_t threads = 4;
  bool explains = false;
  std::string stamp;  // empty for the workload's

  Stamp stamp_for(const ProfilerOptions& options) const {
    if (no_profile) return Stamp::kSoftware;
    return stamp.empty() ? options.stamp
                         : static_cast<Stamp>(std::ranges::find(kStampNames, stamp) - kStampNames.begin());
  }
};

struct ExportArguments {
  std::filesystem::path input;
  std::string format;
  std::filesystem::path output;
  std::filesystem::path expect;
  std::vector<std::filesystem::path> elves;
  bool strict = false;
};

struct DecodeArguments {
  std::vector<std::filesystem::path> inputs;
  std::vector<std::filesystem::path> elves;
  OutputArguments output;
};

struct WatchArguments {
  std::filesystem::path input;
  std::vector<std::filesystem::path> elves;
  std::filesystem::path expect;
  uint64_t idle_seconds = 5;
  bool strict = false;
};

struct ExecArguments {
  std::filesystem::path program;
  uint64_t max_cycles = 50'000'000;
  std::filesystem::path waves;
  bool explains = false;
  OutputArguments output;
};

struct ShardArguments {
  std::optional<std::string> spec;  // a file; without one, the flags
  PlacementFlags flags;
  bool json = false;
  std::optional<std::string> html;  // where to write the explorer
};

struct GraphArguments {
  std::filesystem::path input;
  std::string query = "summary";
  uint64_t max_level = 1;
};

int query_graph(const GraphArguments& arguments);
int run_without_dispatch(const RunArguments& arguments);
int shard(const ShardArguments& arguments);
int run(const RunArguments& arguments);
int export_profile(const ExportArguments& arguments);
int exec(const ExecArguments& arguments);
int decode(const DecodeArguments& arguments);
int watch(const WatchArguments& arguments);

}  // namespace opstamp::cli
