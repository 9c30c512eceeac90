#include "host/ingest/pages/listed_reader.hpp"

#include <cstring>
#include "host/base/track_names.hpp"

namespace opstamp {

void ListedReader::add(const PageBatchView& batch) {
  for (std::string_view page : batch.pages) {
    opstamp_page header{};
    if (page.size() >= sizeof header) std::memcpy(&header, page.data(), sizeof header);
    if (header.stream != kListedStream) {
      context_.findings.add(
          finding_at(FindingKind::kCorruptData, where_, "a page has no valid header, and was skipped"));
      continue;
    }
    if (header.serial != 0) enter(header);
    // Turns that a lost page held are unknown.
    if (header.serial == 0) context_.store.schedule.add(where_.core, header.open_cycle, Schedule::kUnknown);
    for (page.remove_prefix(sizeof header); page.size() >= sizeof(Listed);
         page.remove_prefix(sizeof(Listed))) {
      Listed entry;
      std::memcpy(static_cast<void*>(&entry), page.data(), sizeof entry);
      if (entry.type == Listed::kTurn) add_turn(entry);
      if (run_) add(entry);
    }
    if (run_) run_->flush();
  }
}

void ListedReader::add_turn(const Listed& entry) {
  Store& store = context_.store;
  const auto who = static_cast<Risc>(entry.site);
  const std::string name = entry.site < kTrackKinds
                               ? name_of({where_.device, where_.core, who}, store.profile.run)
                               : "other tasks";
  store.schedule.add(where_.core, entry.cycle, who,
                     store.profile.sites.intern({name == "hart" ? "main line" : name}));
}

// A run's pages count from 0.
void ListedReader::enter(const opstamp_page& header) {
  if (header.sequence == 0 || !run_ || run_->origin().serial != header.serial) {
    finish();
    run_.emplace(context_, Origin{where_, OpId{header.op_id}, header.serial});
    next_sequence_ = 0;
  }
  if (header.sequence != next_sequence_) {
    run_->report(FindingKind::kCorruptData, "some markers were in the damaged part of the capture");
    run_->forget_open_zones();
  }
  next_sequence_ = header.sequence + 1;
}

void ListedReader::add(const Listed& entry) {
  Marker marker{.cycle = entry.cycle, .trust = static_cast<Trust>(std::min<uint16_t>(entry.trust, 2))};
  const auto named = [&](MarkerType type) {
    marker.type = type;
    const std::optional<SiteId> site = symbols_.of(1).find(entry.site);
    marker.site = site ? *site : context_.store.profile.sites.intern({"unknown site"});
    if (!site) run_->report(FindingKind::kCorruptData, "a marker names no site of the firmware");
    if (type == MarkerType::kData || type == MarkerType::kZoneTotal) marker.value = entry.value;
    if (type == MarkerType::kZoneTotal) marker.sum = passes_;
    return marker;
  };
  switch (entry.type) {
    case Listed::kOpBegin: run_->begin_firmware(entry.cycle); return run_->begin_kernel(entry.cycle);
    case Listed::kOpEnd: return run_->end_kernel(entry.cycle);
    case Listed::kRunEnd: run_->end_firmware(entry.cycle); return finish();
    case Listed::kHalt: return finish(entry.cycle);
    case Listed::kBegin: return run_->begin(named(MarkerType::kZoneStart), entry.value);
    case Listed::kEnd: return run_->end_at(entry.value, marker);
    case Listed::kAbandon: return run_->abandon(entry.cycle);
    case Listed::kEvent: return run_->point(named(MarkerType::kEvent));
    case Listed::kData: return run_->point(named(MarkerType::kData));
    case Listed::kPasses:
      passes_ = {entry.site, static_cast<uint32_t>(entry.cycle), static_cast<uint32_t>(entry.value)};
      return;
    case Listed::kTotal: return run_->point(named(MarkerType::kZoneTotal));
    case Listed::kOverhead: return run_->add_overhead(entry.value);
    case Listed::kLoss: return run_->lose(entry.value);
    case Listed::kDamage: return run_->note_damage();
    default: return;
  }
}

void ListedReader::finish(std::optional<uint64_t> halt_cycle) {
  if (!run_) return;
  RiscRun run = run_->finish(halt_cycle);
  run_.reset();
  on_run_(std::move(run));
}

}  // namespace opstamp
