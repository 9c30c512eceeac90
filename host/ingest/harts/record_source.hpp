// What turns one stream's frames into records: the slots of software markers, or the stamp unit's words.
#pragma once

#include "host/ingest/harts/log_record.hpp"

namespace opstamp::harts {

class RecordSource {
 public:
  virtual ~RecordSource() = default;

  // It passes over kinds that are not its own.
  virtual void add(const Frame& frame) = 0;
  // Frames of the hart's are missing, and may have been this stream's.
  virtual void expect_lost_frames() = 0;
  // After a round's frames. `is_exact` if the state was read at the same moment as the last of them.
  virtual void end_round(opstamp_stream_state& state, bool is_exact, bool is_last) = 0;

  // The latest full time in any record so far.
  virtual uint64_t last_cycle() const = 0;
  virtual bool may_lack_frames() const = 0;
  // Markers were written over one another.
  virtual bool is_in_doubt() const = 0;
  // Whether an end may yet come for the zone.
  virtual bool awaits_end(uint64_t tag) const = 0;
  // At most this many markers may have retired, and not yet be in memory.
  virtual uint64_t most_unfinished() const = 0;

  // The caller takes them from here.
  std::vector<LogRecord> records;
};

}  // namespace opstamp::harts
