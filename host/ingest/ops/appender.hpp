// Appends the launches, host ops and signposts of a capture or a device log to the `ops` table.
#pragma once

#include "host/ingest/expect/expected_ops.hpp"
#include "host/ingest/ops/descriptions.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

class OpsAppender {
 public:
  // `ops` and `sites` must outlast it.
  OpsAppender(Ops& ops, const RunInfo& run, const SiteTable& sites);

  // `expected` is what ExpectedLaunches::take() gave for it. Returns its row, which holds until finish().
  // Interrupts between launches get none.
  std::optional<size_t> add_launch(const OpRecord& op, const ExpectedOp* expected = nullptr);
  void add_host_op(uint64_t order, const HostOp& op);
  void add_signpost(uint64_t order, const Signpost& signpost);
  void add_sync_point(const SyncPoint& point);
  void add_graph_event(const GraphEvent& event) { ops_.calls.add(event); }

  // A capture of frames tells of its chip only as it goes.
  void set_chip(const Chip& chip) { run_.chip = chip; }
  // Puts the rows in launch order, and fills the columns that depend on other rows or on the findings.
  void finish(const Findings& findings);
  std::vector<DeviceClock> clocks() const;

 private:
  Cycles total_of(std::span<const RiscRun> runs, Risc risc, std::string_view name) const;

  Ops& ops_;
  RunInfo run_;
  const SiteTable& sites_;
  OpDescriber describer_;
  std::vector<Timeline> timelines_;  // for each device
};

// Fills the columns in ns from those in cycles, and the table's `chip`. finish() does it.
void set_chip(Ops& ops, const Chip& chip);

}  // namespace opstamp
