// What differs between two profiles, and whether the gate lets it pass.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/query/diff/code_changes.hpp"
#include "host/query/diff/gate.hpp"
#include "host/query/diff/side.hpp"

namespace opstamp {

struct ZoneSum {
  uint64_t count = 0;
  double total_ns = 0;
  double self_ns = 0;
  double peak_self_ns = 0;  // on the core that has most in each launch
};

// Growth in waiting ranks as this much growth in work.
inline constexpr double kWeightOfWaiting = 0.05;

struct ZoneChange {
  NamedZone zone;  // with its source in the new profile, unless it has vanished
  std::optional<ZoneSum> base, next;
  double work_growth_ns = 0;  // as peak_growth_ns(), but without waiting

  // Work that moves to one core slows the op, and yet leaves the sum over cores as it was.
  double peak_growth_ns() const {
    return next.value_or(ZoneSum{}).peak_self_ns - base.value_or(ZoneSum{}).peak_self_ns;
  }
  double total_growth_ns() const {
    return next.value_or(ZoneSum{}).total_ns - base.value_or(ZoneSum{}).total_ns;
  }
  double self_growth_ns() const {
    return next.value_or(ZoneSum{}).self_ns - base.value_or(ZoneSum{}).self_ns;
  }
};

// Kernel durations, in rising order.
struct OpTimes {
  std::vector<double> ns;
  double total() const;
  double mean() const { return total() / static_cast<double>(ns.size()); }
};

// The launches that share a name and a shape.
struct OpChange {
  enum class Kind : uint8_t { kMatched, kAppeared, kVanished };

  Kind kind = Kind::kMatched;
  std::string name;
  std::string shape;
  std::string first_id;
  size_t launches = 0;
  OpTimes base, next;                  // if matched, only of the pairs that have both
  std::vector<ZoneChange> zones;       // those that differ
  std::string failure;                 // empty if it passes the gate
  std::string failed_id;               // the op id of the launch that `failure` is about
  std::vector<std::string> other_ids;  // a few, after `first_id`
  double noise = 0;                    // as Noise::margin(), of the figure that the gate holds
  bool passes_by_noise = false;
  CodeChanges code;

  std::string title() const { return shape.empty() ? name : name + " [" + shape + "]"; }
  double growth_ns() const { return next.total() - base.total(); }
  bool differs() const { return kind != Kind::kMatched || base.ns != next.ns || !failure.empty(); }
};

struct Comparison {
  std::string base_file, next_file;
  Gate gate;
  std::vector<OpChange> ops;                                  // those that fail first, then by falling change
  size_t matched = 0, moved = 0, appeared = 0, vanished = 0;  // launches, on each device
  double base_ns = 0, next_ns = 0;                            // of all launches
  std::vector<std::string> errors;                            // what fails the comparison as a whole
  std::vector<std::string> notes;
  std::vector<std::string> other_base_files;
  double base_total_ns = 0, next_total_ns = 0;  // kernels and gaps, on the slowest device
  std::vector<LimitCheck> checks;
  std::vector<std::string> warnings;
  bool counts_instructions = false;  // in its ops' `code`

  size_t failed_ops() const;
  size_t failed_checks() const;
  bool passes() const { return errors.empty() && failed_ops() == 0 && failed_checks() == 0; }
};

// `ops` are patterns for OpFilter. Throws Error if they match nothing.
Comparison compare(const ComparedSide& base, const ComparedSide& next, const Gate& gate,
                   const std::vector<std::string>& ops = {});

// "1,250"; "+12.5%"
std::string ns_text(double ns);
std::string percent_text(double base, double next);
// "; its noise is 3.5%", or nothing for 0.
std::string noise_text(double margin);

}  // namespace opstamp
