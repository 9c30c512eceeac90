#include "host/store/tracks.hpp"

#include <utility>

#include "host/base/track_names.hpp"

namespace opstamp {

void Tracks::add(const RiscAddress& where, const RunInfo& run) {
  if (!numbers_.try_emplace(where, rows_.size()).second) return;
  Track& track = rows_.emplace_back(Track{.where = where, .name = std::string(name_of(where.risc, run))});
  if (has_harts(run.chip.arch)) {
    track.kind =
        is_task(where.risc) || task_name_of(where, run) != nullptr ? Track::Kind::kTask : Track::Kind::kHart;
    track.hart = hart_on(where.core);
    track.name = track.kind == Track::Kind::kTask
                     ? name_of(where, run)
                     : name_of(where.core, run) + (is_interrupt(where.risc) ? " " + track.name : "");
  }
  if (is_interrupt(where.risc)) track.kind = Track::Kind::kInterrupt;
}

void Tracks::rename(const RunInfo& run) {
  numbers_.clear();
  for (const Track& track : std::exchange(rows_, {})) add(track.where, run);
}

std::optional<uint32_t> Tracks::find(const RiscAddress& where) const {
  const auto found = numbers_.find(where);
  return found == numbers_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace opstamp
