// Tells apart the launches whose rows in a log have the same ids.
#pragma once

#include "host/ingest/log/row_sorter.hpp"

namespace opstamp {

// One RISC's rows for one launch.
struct LogPart {
  uint64_t first = 0;
  uint64_t size = 0;
  uint64_t start_cycle = 0;  // of its firmware zone if it has one, since the first row may be stale
  uint64_t end_cycle = 0;    // of its last firmware or kernel marker
  uint64_t kernel_begin_cycle = UINT64_MAX;
  uint64_t kernel_end_cycle = 0;
  uint32_t launch = 0;
  CoreCoord core;
  Risc risc = Risc::kBrisc;
  bool is_shared = false;    // by RISCs with one name, which ran at once
  bool is_doubtful = false;  // its launch may be one with its neighbour, or may be two
};

// Each firmware zone is a launch. One that has lost a half still shows by the other.
void split_into_parts(const LogIds& ids, const RowRange& rows, std::vector<LogPart>& parts);

bool has_one_launch(std::span<const LogPart> parts);

// On each core, a launch starts when a RISC appears again. Those of several cores are joined by their number.
// Leaves the parts in order of number, core and start.
void number_launches(std::vector<LogPart>& parts);

// After number_launches(): whether each core has as many launches, and no number's overlap another's.
bool can_join_by_number(std::span<const LogPart> parts);

// After number_launches(), joins the cores' launches by time instead. Cores that ran one after another are
// taken for one launch if no more than `near_cycles` lie between them.
void join_by_time(std::vector<LogPart>& parts, uint64_t near_cycles);

}  // namespace opstamp
