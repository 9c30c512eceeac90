// Reads an output folder as a user's script would, with none of the product's own readers.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace opstamp::test {

// A line of a CSV file or a finding, by column or key.
struct Row : std::map<std::string, std::string> {
  using map::map;
  int64_t number(const std::string& column) const { return std::stoll(at(column)); }
};

struct Rows : std::vector<Row> {
  // Those that have all these cells.
  Rows where(const Row& cells) const;
  // Throws unless exactly one has.
  Row only(const Row& cells = {}) const;
  std::vector<std::string> column(const std::string& name) const;
  int64_t sum(const std::string& name) const;
};

Rows read_csv(const std::filesystem::path& path, size_t title_lines = 0);
std::string read_text(const std::filesystem::path& path);

struct Outputs {
  std::filesystem::path folder;

  Rows ops() const { return read_csv(folder / "ops_perf_results.csv"); }
  Rows log() const { return read_csv(folder / "profile_log_device.csv", 1); }
  Rows zones() const { return read_csv(folder / "zone_summary.csv"); }
  // Values other than strings are given as JSON text, such as "[1,0]".
  Rows findings() const;
  Row verdict() const;
};

// The cycles from each ZONE_START of that name to its ZONE_END, for one RISC's rows. Throws unless all
// of the rows' zones nest properly.
std::vector<int64_t> durations(const Rows& log, const std::string& zone);

inline constexpr const char* kTime = "time[cycles since reset]";
inline constexpr const char* kRisc = "RISC processor type";
inline constexpr const char* kKernelNs = "DEVICE KERNEL DURATION [ns]";

}  // namespace opstamp::test
