// The comparison of ops that each hold a copy of their row. query/diff/ describes the functions.
#pragma once

#include "host/query/diff/comparison.hpp"
#include "host/query/diff/matching.hpp"

namespace opstamp {

// One launch on one device.
struct DiffOp {
  std::string name;
  std::string shape;  // of its inputs: "1x1x32x64, 1x1x64x64"
  std::string id;
  uint64_t device = 0;
  size_t settings = 0;  // a hash of its attributes and core count, which tells like ops apart
  std::optional<double> kernel_ns;
  std::vector<ZoneTime> zones;

  bool is_named() const { return name != "(unnamed)" && name != "(untagged)"; }
};

// All its text is printable.
struct DiffSide {
  std::string file;
  std::vector<DiffOp> ops;
  std::vector<NamedZone> zones;
  double ns_per_cycle = 1;
  bool ids_checked = false;
  uint64_t lost_markers = 0;
  std::vector<std::string> errors;  // "kind: message"
};

// Throws Error if nothing can be read, or if there is neither a device op nor an error.
DiffSide read_side(const std::filesystem::path& path, const InputOptions& options);

Matching match_ops(const DiffSide& base, const DiffSide& next);
Comparison compare(const DiffSide& base, const DiffSide& next, const Gate& gate);

}  // namespace opstamp
