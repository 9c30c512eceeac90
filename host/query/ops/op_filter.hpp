// What --op selects, in every command that has it.
#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace opstamp {

class OpFilter {
 public:
  // A pattern is an op id, FIRST-LAST, a name, or a name with *. With no pattern, every op passes.
  explicit OpFilter(std::vector<std::string> patterns) : patterns_(std::move(patterns)) {}

  bool is_empty() const { return patterns_.empty(); }
  // Also remembers what it is asked about.
  bool passes(const std::string& name, std::optional<uint64_t> op_id);
  // If there are patterns and no op has passed, what the profile has instead. Otherwise it is empty.
  std::string complaint() const;

 private:
  std::vector<std::string> patterns_;
  std::set<std::string> names_;
  uint64_t least_id_ = UINT64_MAX;
  uint64_t most_id_ = 0;
  bool has_match_ = false;
};

}  // namespace opstamp
