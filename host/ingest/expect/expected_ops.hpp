// The launches that a host says it sent, from an ops CSV or from tt-metal's host op log.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

#include "host/base/findings.hpp"
#include "host/store/host_cells.hpp"

namespace opstamp {

class TableReader;

struct ExpectedOp {
  std::optional<uint16_t> device;  // if unknown, any
  OpId op_id = OpId::kUntagged;
  std::optional<uint32_t> replay;  // 0 outside a trace; if unknown, any
  std::string name;
  std::shared_ptr<const HostCells> cells;
  // For standalone firmware, each 0 if unknown: a bit for each hart that runs it, or else how many do; and
  // the serial in its launch message.
  uint64_t harts = 0;
  uint32_t hart_count = 0;
  uint32_t serial = 0;
  uint32_t signposts_before = 0;  // in its list
  bool is_optional = false;       // it may only have been captured into a trace
};

// Host ops are passed over, and signposts' names are added to `signposts`. Bad rows are findings. Throws
// Error if it lists no launch.
std::vector<ExpectedOp> read_expected_ops(const std::filesystem::path& path, Findings& findings,
                                          std::vector<std::string>* signposts);
inline std::vector<ExpectedOp> read_expected_ops(const std::filesystem::path& path, Findings& findings) {
  return read_expected_ops(path, findings, nullptr);
}

// The same, of an ops CSV that is open.
std::vector<ExpectedOp> expected_in(TableReader& table, Findings& findings,
                                    std::vector<std::string>* signposts = nullptr);

// Throws Error, naming the file, if that is more launches than a list may have.
void check_list_size(const std::string& name, size_t launches);

// `text` is a tracy_ops_data.csv.
std::vector<ExpectedOp> parse_host_log(std::string_view text, const std::string& name, Findings& findings,
                                       std::vector<std::string>* signposts);
inline std::vector<ExpectedOp> parse_host_log(std::string_view text, const std::string& name,
                                              Findings& findings) {
  return parse_host_log(text, name, findings, nullptr);
}

}  // namespace opstamp
