// Which zones to count, and how to group them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "host/base/run.hpp"
#include "host/query/ops/op_filter.hpp"

namespace opstamp {

// As the user typed them. An empty filter passes everything, and another passes any of its values.
struct ZoneFlags {
  std::vector<std::string> ops, devices, cores, riscs, by;
  bool may_name_any_risc = false;  // since a log may have RISCs of its own. learn() then checks the names
};

struct ZoneGrouping {
  bool op = false;
  bool launch = false;
  bool device = false;
  bool core = false;
  bool risc = false;
};

class ZoneSelection {
 public:
  // Throws Error, with the flag's name, for a value that it cannot read.
  explicit ZoneSelection(const ZoneFlags& flags) : ZoneSelection(flags, "zone") {}
  // `noun` is what is selected, for why_nothing_passed().
  ZoneSelection(const ZoneFlags& flags, std::string_view noun);

  const ZoneGrouping& grouping() const { return grouping_; }
  bool needs_names() const { return !ops_.is_empty() || grouping_.op || grouping_.launch; }

  // Call it before passes(). Throws Error for a RISC that the run does not know either.
  void learn(const RunInfo& run);
  // Also remembers what it is asked about.
  bool passes(const std::string& op_name, OpId op_id, const RiscAddress& where);
  // Which filter let nothing pass, and what the profile has instead.
  std::string why_nothing_passed() const;

 private:
  std::string_view noun_;
  OpFilter ops_;
  std::set<uint16_t> devices_, seen_devices_;
  std::set<CoreCoord> cores_, seen_cores_;
  std::set<Risc> riscs_, seen_riscs_;
  ZoneGrouping grouping_;
  std::vector<std::string> risc_words_;
  std::optional<RunInfo> run_;
};

}  // namespace opstamp
