// The names by which markers say that they are waits and signals: ours, and tt-metal's.
#pragma once

#include "host/base/steps.hpp"

namespace opstamp {

struct SyncMarker {
  enum class Part : uint8_t { kWait, kKey, kSignal, kRemoteSignal };

  Part part = Part::kWait;  // a wait is a zone, and its key is a data marker inside it
  SyncObject::Kind kind = SyncObject::kKey;
  std::string_view family;  // of a kKey: the name that OPSTAMP_WAIT() was given
};

// The result refers to `name`.
std::optional<SyncMarker> sync_marker_named(std::string_view name);

// tt-metal's log gives its signals and keys a timer id in place of a name.
std::optional<std::string_view> sync_marker_name(uint64_t timer_id);

}  // namespace opstamp
