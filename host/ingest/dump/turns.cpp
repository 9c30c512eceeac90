#include "host/ingest/dump/turns.hpp"

#include "host/ingest/dump/listing.hpp"
#include "host/ingest/dump/stream_log.hpp"
#include "host/store/schedule.hpp"

namespace opstamp::dump {
namespace {

// From this cycle, a level of the hart runs that track, or none. Level 0 has the tasks.
struct Change {
  uint64_t cycle = 0;
  uint32_t level = 0;
  std::optional<Risc> who;
};

void add_changes(const Buffer& buffer, std::vector<Change>& changes) {
  const StreamLog& log = *buffer.log;
  const uint32_t level = log.header.level;
  if (log.has_lost_pages || log.has_switches) changes.push_back({0, level, Schedule::kUnknown});
  uint64_t last_cycle = 0;
  const auto add = [&](uint64_t cycle, std::optional<Risc> who) {
    changes.push_back({last_cycle = std::max(last_cycle, cycle), level, who});
  };
  for (const LogRecord& record : log.records) {
    const bool is_long = record.type == LogRecord::kEnter && record.trust != Trust::kExact;
    if (record.type == LogRecord::kSkipped || record.type == LogRecord::kDamage || is_long)
      add(last_cycle, Schedule::kUnknown);
    if (record.type == LogRecord::kEnter) add(record.cycle, buffer.where.risc);
    if (record.type == LogRecord::kLeave) add(record.cycle, std::nullopt);
    if (record.type == LogRecord::kSwitch)
      add(record.cycle,
          record.value < OPSTAMP_BUFFER_TASKS ? risc_of_task(record.value) : Schedule::kUntracked);
  }
}

std::vector<Listed> turns_in(std::vector<Change>& changes, uint64_t first_cycle, uint64_t last_cycle) {
  std::ranges::stable_sort(changes, {}, &Change::cycle);
  std::array<std::optional<Risc>, OPSTAMP_DUMP_LEVELS> levels{Risc::kBrisc};
  std::vector<Listed> turns;
  const auto add_turn = [&](uint64_t cycle) {
    // The highest level that runs has the hart.
    const Risc who = **std::ranges::find_if(levels.rbegin(), levels.rend(),
                                            [](const auto& track) { return track.has_value(); });
    if (turns.empty() || turns.back().site != index_of(who))
      turns.push_back(
          {.cycle = std::max(cycle, first_cycle), .site = static_cast<uint32_t>(who), .type = Listed::kTurn});
  };
  add_turn(0);
  for (const Change& change : changes) {
    levels.at(change.level) = change.level == 0 ? change.who.value_or(Schedule::kUnknown) : change.who;
    add_turn(change.cycle);
  }
  turns.push_back(
      {.cycle = last_cycle, .site = static_cast<uint32_t>(Schedule::kUnknown), .type = Listed::kTurn});
  return turns;
}

// Each page ends the turn that the next begins with, so that a lost page leaves its time unknown.
void write_turn_pages(CoreCoord core, std::span<const Listed> turns, CaptureWriter& capture) {
  for (size_t first = 0; first + 1 < turns.size(); first += kListedInAPage - 1) {
    const std::span part = turns.subspan(first, std::min(kListedInAPage, turns.size() - first));
    std::vector<Listed> entries(part.begin(), part.end());
    entries.back().site = static_cast<uint32_t>(Schedule::kUnknown);
    capture.write(PageBatch{
        .where = {0, core},
        .pages = {listed_page({.open_cycle = part.front().cycle, .stream = kListedStream}, entries)}});
  }
}

}  // namespace

void write_turns(const std::vector<Buffer>& buffers, uint64_t last_cycle, CaptureWriter& capture) {
  for (const Buffer& hart : buffers) {
    if (!hart.log || hart.log->number != 0 || hart.header.level != 0) continue;
    std::vector<Change> changes;
    uint64_t first_cycle = last_cycle;
    uint32_t levels = 1;
    for (const Buffer& buffer : buffers) {
      if (buffer.where.core != hart.where.core || !buffer.log) continue;
      if (buffer.log->has_switches || buffer.header.level != 0) add_changes(buffer, changes);
      levels += buffer.header.level != 0 ? 1 : 0;
      if (!buffer.runs.empty()) first_cycle = std::min(first_cycle, buffer.runs.front().first.open_cycle);
    }
    if (levels < hart.header.levels[hart.header.hart] ||
        std::ranges::count(hart.log->records, LogRecord::kSkipped, &LogRecord::type) != 0)
      changes = {{0, 0, Schedule::kUnknown}};
    if (!changes.empty())
      write_turn_pages(hart.where.core, turns_in(changes, first_cycle, last_cycle), capture);
  }
}

}  // namespace opstamp::dump
