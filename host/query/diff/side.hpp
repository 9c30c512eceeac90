// One of the two profiles in a comparison, cut down to what is compared.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "host/ingest/load.hpp"
#include "host/query/report/window.hpp"

namespace opstamp {

// A zone's name on one kind of RISC, over all the cores of one launch.
struct NamedZone {
  Risc risc = Risc::kBrisc;
  std::string name;
  std::string source;  // "file:line", if it has one
  Role role = Role::kUser;
  std::string track;  // if its RISC is a hart, a task or foreign

  std::string track_name() const { return track.empty() ? std::string(name_of(risc)) : track; }
  bool operator<(const NamedZone& other) const {
    // Each log numbers its foreign RISCs itself, so only their names tell them apart.
    if (is_foreign(risc) && is_foreign(other.risc) && track != other.track) return track < other.track;
    return std::tie(risc, name, role) < std::tie(other.risc, other.name, other.role);
  }
};

struct ZoneTime {
  size_t zone = 0;  // in its side's `zones`
  uint64_t count = 0;
  uint64_t total_cycles = 0;
  uint64_t self_cycles = 0;
  uint64_t peak_self_cycles = 0;  // on the core that has most
  uint64_t longest_cycles = 0;    // of one pass
  uint64_t passes_cycles = 0;     // unlike the total, this counts a pass inside another
};

struct LaunchTime {
  std::optional<double> kernel_ns, gap_ns;
};

// One launch on one device: a row of the `ops` table, and what it is matched by.
struct ComparedOp {
  const Ops* ops = nullptr;
  size_t row = 0;
  std::string name;     // printable, and never empty
  std::string shape;    // of its inputs: "1x1x32x64, 1x1x64x64"
  size_t settings = 0;  // a hash of its attributes and core count, which tells like ops apart
  std::vector<ZoneTime> zones;
  std::vector<LaunchTime> other_runs;  // for each of its side's `other_files`

  bool is_named() const { return name != "(unnamed)" && name != "(untagged)"; }
  std::string id() const;  // empty if it has none
  uint64_t device() const { return ops->device.or_zero(row); }
  // Run 0 is its own.
  LaunchTime in_run(size_t run) const;
  // Of those runs that have one.
  std::vector<double> kernel_samples() const;
  // The median of those.
  std::optional<double> kernel_ns() const;
  bool has_impossible_time() const;
};

// All its text is printable.
struct ComparedSide {
  std::string file;
  std::shared_ptr<const Ops> table;
  std::vector<ComparedOp> ops;
  std::vector<NamedZone> zones;
  double ns_per_cycle = 1;
  bool ids_checked = false;
  uint64_t lost_markers = 0;
  std::vector<std::string> errors;       // "kind: message"
  std::vector<std::string> other_files;  // of more baselines
  std::vector<std::string> remarks;
  std::vector<std::string> warnings;  // "kind: message"

  bool has_code() const { return table && table->code; }
};

// Throws Error if nothing can be read, or if there is neither a device op nor an error. It takes the whole
// file unless `window` names a signpost.
ComparedSide load_side(const std::filesystem::path& path, const InputOptions& options,
                       const report::WindowOptions& window = {});

}  // namespace opstamp
