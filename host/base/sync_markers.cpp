#include "host/base/sync_markers.hpp"

#include <opstamp/sections.h>

#include <algorithm>

namespace opstamp {
namespace {

struct TtMetalSync {
  std::string_view name;
  SyncMarker::Part part;
  SyncObject::Kind kind;
  uint64_t timer_id = UINT64_MAX;
};

constexpr auto kTtMetalSyncs = std::to_array<TtMetalSync>({
    {"SYNC-CB-WAIT", SyncMarker::Part::kWait, SyncObject::kPushed},
    {"SYNC-CB-RESERVE", SyncMarker::Part::kWait, SyncObject::kPopped},
    {"SYNC-SEM-WAIT", SyncMarker::Part::kWait, SyncObject::kSemaphore},
    {"SYNC-CB-PUSH", SyncMarker::Part::kSignal, SyncObject::kPushed, 1000},
    {"SYNC-SEM-SET", SyncMarker::Part::kSignal, SyncObject::kSemaphore, 1003},
    {"SYNC-SEM-SET-REMOTE", SyncMarker::Part::kRemoteSignal, SyncObject::kSemaphore, 1004},
    {"SYNC-SEM-WAIT-KEY", SyncMarker::Part::kKey, SyncObject::kSemaphore, 1007},
    {"SYNC-CB-WAIT-KEY", SyncMarker::Part::kKey, SyncObject::kPushed, 1008},
    {"SYNC-CB-RESERVE-KEY", SyncMarker::Part::kKey, SyncObject::kPopped, 1009},
    {"SYNC-CB-POP", SyncMarker::Part::kSignal, SyncObject::kPopped, 1010},
});

}  // namespace

std::optional<SyncMarker> sync_marker_named(std::string_view name) {
  using Prefix = std::pair<std::string_view, SyncMarker::Part>;
  for (const auto& [prefix, part] : {Prefix(OPSTAMP_WAIT_PREFIX, SyncMarker::Part::kWait),
                                     Prefix(OPSTAMP_KEY_PREFIX, SyncMarker::Part::kKey),
                                     Prefix(OPSTAMP_SIGNAL_PREFIX, SyncMarker::Part::kSignal)}) {
    if (name.starts_with(prefix)) return SyncMarker{part, SyncObject::kKey, name.substr(prefix.size())};
  }
  const auto* known = std::ranges::find(kTtMetalSyncs, name, &TtMetalSync::name);
  return known != kTtMetalSyncs.end() ? std::optional(SyncMarker{known->part, known->kind}) : std::nullopt;
}

std::optional<std::string_view> sync_marker_name(uint64_t timer_id) {
  const auto* known = std::ranges::find(kTtMetalSyncs, timer_id, &TtMetalSync::timer_id);
  return known != kTtMetalSyncs.end() ? std::optional(known->name) : std::nullopt;
}

}  // namespace opstamp
