// One record of a task, of a level of interrupt, or of a hart's task switches.
#pragma once

#include "host/capture/frames/frame.hpp"
#include "host/store/records.hpp"

namespace opstamp::harts {

struct LogRecord {
  enum Type : uint8_t {
    kBegin,
    kEnd,
    kNamedEnd,
    kEvent,
    kData,
    kTotal,  // these are markers
    kPage,
    kOpBegin,
    kOpEnd,
    kClock,
    kSwitch,
    kEnter,
    kLeave,
    kSkipped,
    kLostOpEnd,
    kGap,  // records are missing before this. These have their full time
    kDamage,
  };

  Type type = kClock;
  Trust trust = Trust::kExact;
  bool has_time = false;       // a marker that came with its full time
  bool is_open = false;        // a begin whose end had not run when it was read
  bool is_held = false;        // a begin that has outlasted its page, and has its full time
  bool is_unrecorded = false;  // an end whose begin was not meant to be kept
  uint32_t site = 0;  // its address, and a check above that; the serial of an op's launch; a page's flags
  uint64_t cycle = 0;
  uint64_t value = 0;  // of data or a total; an op id; a task; the cycles of a handler or of a stall
  uint64_t index = 0;  // how many of the stream's markers came before it
  // A zone's number, from 1, which its end repeats. For an op's begin or a gap, how many ops have begun.
  uint64_t tag = 0;
  SumStats sum;
  uint64_t sums_cycle = 0;  // when a total's first pass began

  bool is_marker() const { return type <= kTotal; }
  bool is_end() const { return type == kEnd || type == kNamedEnd; }
  bool lacks_time() const { return type < kTotal && !is_held && !has_time; }
};

// What a record, a summary or a stream's state says of an op.
struct LoggedOp {
  uint32_t op_id = 0;
  uint32_t launch_serial = 0;
  uint64_t begin_cycle = 0;
  uint64_t first_marker = 0;
  std::optional<uint64_t> end_cycle;
  uint64_t end_marker = UINT64_MAX;
};

}  // namespace opstamp::harts
