#include "host/ingest/harts/turns.hpp"

#include "host/base/track_names.hpp"

namespace opstamp::harts {

void Turns::change(uint64_t cycle, uint32_t level, std::optional<Risc> who) {
  uint64_t& last_cycle = last_cycles_.at(level);
  last_cycle = std::max({last_cycle, cycle, written_cycle_});
  changes_.push_back({last_cycle, level, who});
}

void Turns::add_switches() {
  has_switches_ = true;
  lose(0);
}

void Turns::lose(uint32_t level) { change(0, level, Schedule::kUnknown); }

void Turns::lose_until(uint64_t cycle) {
  if (last_cycles_[kLossLevel] == UINT64_MAX) return;
  lose(kLossLevel);
  change(cycle, kLossLevel, std::nullopt);
  if (has_switches_ && cycle != UINT64_MAX) change(cycle, 0, Schedule::kUnknown);
}

void Turns::add(uint32_t level, const LogRecord& record) {
  const bool is_long = record.type == LogRecord::kEnter && record.trust != Trust::kExact;
  if (record.type == LogRecord::kSkipped || record.type == LogRecord::kDamage ||
      record.type == LogRecord::kGap || is_long)
    lose(level);
  if (record.type == LogRecord::kEnter) change(record.cycle, level, track_of_hart(hart_, level).risc);
  if (record.type == LogRecord::kLeave && level != 0) change(record.cycle, level, std::nullopt);
  if (record.type == LogRecord::kSwitch && level == 0)
    change(record.cycle, 0,
           record.value < OPSTAMP_BUFFER_TASKS ? risc_of_task(record.value) : Schedule::kUntracked);
}

// The highest level that runs has the hart.
void Turns::start_turn(uint64_t cycle) {
  const auto highest = std::ranges::find_if(running_.rbegin(), running_.rend(),
                                            [](const auto& track) { return track.has_value(); });
  const Risc who = highest->value_or(Schedule::kUnknown);
  std::optional<SiteId>& id = names_.at(index_of(who));
  if (!id) {
    const std::string name = index_of(who) < kTrackKinds
                                 ? name_of({0, core_of_hart(hart_), who}, store_.profile.run)
                                 : "other tasks";
    id = store_.profile.sites.intern({name == "hart" ? "main line" : name});
  }
  store_.schedule.add(core_of_hart(hart_), cycle, who, *id);
}

void Turns::write(uint64_t first_cycle, uint64_t last_cycle) {
  if (changes_.empty() && !is_started_) return;
  if (is_started_) first_cycle = written_cycle_;
  if (last_cycle < first_cycle) return;
  is_started_ = true;
  names_ = {};  // a task may have been named since
  start_turn(first_cycle);
  std::ranges::stable_sort(changes_, {}, &Change::cycle);
  const auto later = std::ranges::upper_bound(changes_, last_cycle, {}, &Change::cycle);
  for (auto next = changes_.begin(); next != later; ++next) {
    running_.at(next->level) = next->who;
    start_turn(std::max(next->cycle, first_cycle));
  }
  changes_.erase(changes_.begin(), later);
  store_.schedule.add(core_of_hart(hart_), last_cycle, Schedule::kUnknown);
  written_cycle_ = last_cycle;
}

}  // namespace opstamp::harts
