// One track's run while its markers arrive: an op of the stream's own, or what it stamps during one of its
// hart's ops, or between two.
#pragma once

#include <functional>

#include "host/ingest/harts/hart_op.hpp"
#include "host/ingest/harts/log_record.hpp"
#include "host/ingest/pages/run_reader.hpp"

namespace opstamp::harts {

// A run that has ended. Its serial, and its findings', are not known until its op has been joined.
struct EndedRun {
  std::shared_ptr<HartOp> op;
  RiscRun run;
  std::vector<Finding> findings;
};

class RunDraft {
 public:
  struct Zone {
    uint64_t tag = 0;
    SiteId site{};
    uint64_t cycle = 0;
    bool was_open = false;     // when its slot was read
    bool is_doubtful = false;  // its end may have been in a gap
  };

  // `own` is null for a guest. `costs` must outlast it.
  RunDraft(const PageContext& hart, const opstamp_costs& costs, const RiscAddress& where,
           std::shared_ptr<HartOp> of_op, const LoggedOp* own);

  void begin(const LogRecord& record, SiteId site);
  void end(const LogRecord& record, size_t depth);
  void point(const LogRecord& record, SiteId site);
  void turn_page(const LogRecord& page);

  // These two are for the innermost zone: its end is known to be lost, or it never had one.
  void orphan();
  void abandon(uint64_t cycle, const std::string& when, std::string_view cause);
  void note_gap();
  void note_damage() { run_.note_damage(); }
  void lose(uint64_t markers) { run_.lose(markers); }

  std::string describe(SiteId site) const;
  // Once for each kind and site.
  void report(FindingKind kind, std::optional<SiteId> site, const std::string& text);

  // With no cycle, its end was lost.
  EndedRun finish(std::optional<uint64_t> end_cycle);
  EndedRun halt(uint64_t cycle);

  const std::shared_ptr<HartOp> op;
  const bool is_own;
  const uint64_t first_marker;  // of its own op
  OpLine::Place place;          // of a guest
  std::vector<Zone> open;       // outermost first
  uint64_t accounted = 0;       // markers that are kept, or were not meant to be
  uint64_t last_cycle = 0;

 private:
  void count(const LogRecord& record, uint64_t cost);
  void add_cost(uint64_t cost);
  void add_turns(uint64_t until_cycle);
  void add_totals(uint64_t cycle);
  EndedRun take(std::optional<uint64_t> halt_cycle);

  const opstamp_costs& costs_;
  Findings findings_;
  PageContext context_;
  RunReader run_;
  std::vector<Marker> totals_;
  std::vector<LogRecord> turns_;  // that may yet prove to lie after the op's end
  uint64_t spare_cost_ = 0;       // in parts of a cycle
};

}  // namespace opstamp::harts
