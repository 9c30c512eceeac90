// What a dump of buffer version 2 still holds of one task, one level of interrupt, or a hart's task switches.
#pragma once

#include <opstamp/buffer_format.h>

#include <cstring>
#include <map>

#include "host/store/records.hpp"

namespace opstamp::dump {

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
    kSkipped,  // these have their full time
    kDamage,
  };

  Type type = kClock;
  Trust trust = Trust::kExact;
  bool is_open = false;  // a begin whose end has not run
  bool is_held = false;  // a begin that has outlasted its page
  uint16_t place = 0;    // the low bits of a begin's address, which its end repeats
  uint32_t site = 0;     // as version 1 has it, with a check, until name_sites() has run
  uint64_t cycle = 0;
  uint64_t value = 0;  // of data or a total; an op id; a task
  uint64_t index = 0;  // how many of the stream's markers came before it
  SumStats sum;
  uint64_t sums_cycle = 0;  // when a total's first pass began

  bool is_marker() const { return type <= kTotal; }
};

struct LoggedOp {
  uint32_t op_id = 0;
  uint64_t begin_cycle = 0;
  uint64_t first_marker = 0;
  std::optional<uint64_t> end_cycle;
  uint64_t end_marker = UINT64_MAX;
};

struct StreamLog {
  opstamp_buffer header{};
  uint32_t number = 0;
  bool has_switches = false;  // and no markers
  std::string name;
  std::vector<LogRecord> records;    // the held begins, and then what its pages have
  std::map<uint32_t, LoggedOp> ops;  // by serial
  uint32_t begun_ops = 0;
  uint64_t markers = 0;  // that it has ever written
  uint64_t strays = 0;
  uint16_t scratch_place = 0;  // of a begin that was not recorded
  bool has_lost_pages = false;
  bool is_in_handler = false;
  bool is_cut = false;        // its last markers are missing
  bool has_intruder = false;  // a handler has written to it

  uint64_t last_cycle() const;
};

using opstamp::value_of;
constexpr uint64_t value_of(const opstamp_wide& wide) { return uint64_t{wide.high} << 32 | wide.low; }

inline std::string name_in(const char (&name)[OPSTAMP_BUFFER_NAME_BYTES]) {
  return {name, ::strnlen(name, sizeof name)};
}

}  // namespace opstamp::dump
