// A page in a capture of version 2, of a dump whose markers have been paired and given their full times.
// An opstamp_page comes first, with `stream` set to kListedStream. docs/formats.md.
#pragma once

#include <opstamp/format.h>

#include <cstdint>

namespace opstamp {

inline constexpr uint32_t kListedStream = 2;

struct Listed {
  enum Type : uint16_t {
    kOpBegin,   // of the firmware and kernel zones
    kOpEnd,     // of the kernel zone
    kRunEnd,    // and of the firmware zone, if there is one
    kHalt,      // in place of kRunEnd
    kBegin,     // `value` is a number that its end repeats
    kEnd,       //
    kAbandon,   // the innermost zone has no end
    kEvent,     //
    kData,      //
    kPasses,    // of the next total: `site` is their count, `cycle` the least and `value` the most
    kTotal,     //
    kOverhead,  // `value` cycles, beyond the whole ones that the RunInfo's costs give
    kLoss,      // of `value` markers
    kDamage,    // an unknown number is missing
    kTurn,  // in a page of serial 0: from here the hart runs the track in `site`, or one of Schedule's others
  };

  uint64_t cycle = 0;
  uint64_t value = 0;
  uint32_t site = 0;
  uint16_t type = kEvent;
  uint16_t trust = 0;  // 0 exact, 1 ambiguous, 2 anomalous
};
OPSTAMP_STATIC_ASSERT(sizeof(Listed) == 24);

}  // namespace opstamp
