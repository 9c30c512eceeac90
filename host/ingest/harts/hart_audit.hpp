// Compares a hart's markers with the retire trace that the testbench gave the link. Each marker that is kept
// must be in the trace, and the trace must have as many as the firmware counted, kept or lost.
#pragma once

#include <deque>
#include <map>

#include "host/ingest/harts/log_record.hpp"

namespace opstamp::harts {

class HartAudit {
 public:
  explicit HartAudit(const FrameInfo& info) : info_(info) {}

  void add(const Witnessed& seen);
  // The hart's opstamp_start() read the clock at this cycle, which ties it to the testbench's.
  void start_at(uint64_t cycle) { start_cycle_ = cycle; }
  bool has_trace() const { return trace_start_.has_value(); }
  // When the testbench ended, by the hart's clock, or 0.
  uint64_t last_cycle() const {
    return trace_start_ && trace_end_ > *trace_start_ ? clock_at(trace_end_) : 0;
  }

  // For a marker, or an op's begin or end. Returns what is wrong with it, or nothing.
  std::string check(const LogRecord& record);
  // No marker from before this cycle is likely to come.
  void pass(uint64_t cycle);

  // What the firmware counted. Up to `unfinished` more may have read the clock and not yet been written.
  struct Counts {
    uint64_t markers = 0;  // with two for each op
    uint64_t unfinished = 0;
    bool has_all_totals = false;
  };
  // Returns what is wrong with those, and with the sum zones.
  std::vector<std::string> finish(const Counts& counts);

  uint64_t matched_markers() const { return matched_; }

 private:
  struct Sum {
    uint64_t count = 0;
    uint64_t cycles = 0;
    uint64_t totals = 0;
  };

  uint64_t clock_at(uint64_t trace_cycle) const;
  uint64_t slack() const;

  FrameInfo info_;
  uint64_t start_cycle_ = 0;
  std::optional<uint64_t> trace_start_;
  uint64_t trace_end_ = 0;
  std::deque<Witnessed> waiting_;  // in the order of time. One that has been matched has `reserved` set
  std::optional<uint64_t> count_;
  std::map<uint32_t, Sum> kept_sums_;  // by the site's place among the sum zones'
  std::map<uint32_t, Sum> traced_sums_;
  uint64_t matched_ = 0;
};

}  // namespace opstamp::harts
