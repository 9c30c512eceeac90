#include "host/capture/unit/decoder.hpp"

#include <algorithm>
#include <utility>

namespace opstamp::unit {
namespace {

constexpr uint64_t kUnknownBegin = UINT64_MAX;
constexpr uint32_t kDepthBits = 12;

bool are_parts(std::span<const uint32_t> words) {
  return std::ranges::all_of(words, [](uint32_t word) { return (word & 1) != 0; });
}

bool is_whole(const opstamp_unit_entry& entry) { return are_parts(entry.parts) && (entry.tag & 1) == 0; }

uint64_t value_in(std::span<const uint32_t> parts) {
  return uint64_t{parts[2] >> 1} << 62 | uint64_t{parts[1] >> 1} << 31 | parts[0] >> 1;
}

uint64_t index_in(const opstamp_unit_entry& entry) { return value_in(entry.parts) % (uint64_t{1} << 44); }

uint32_t system_kind(uint32_t tag) {
  return OPSTAMP_UNIT_KIND(tag) == OPSTAMP_UNIT_KIND_SYSTEM ? OPSTAMP_UNIT_SITE(tag) >> kDepthBits : 0;
}

uint32_t depth_in(uint32_t tag) { return OPSTAMP_UNIT_SITE(tag) & OPSTAMP_UNIT_MAX_DEPTH; }

// Its type and site, if it has any.
std::optional<Record> record_of(uint32_t tag) {
  const uint32_t site = OPSTAMP_UNIT_SITE(tag);
  const uint32_t kind = OPSTAMP_UNIT_KIND(tag);
  if (system_kind(tag) == OPSTAMP_UNIT_SYSTEM_END) return Record{Record::kEnd};
  if (system_kind(tag) == OPSTAMP_UNIT_SYSTEM_STALL) return Record{Record::kStall};
  if (kind == OPSTAMP_UNIT_KIND_SYSTEM || site < OPSTAMP_UNIT_FIRST_NOTE) return std::nullopt;
  if (site < OPSTAMP_UNIT_FIRST_SITE)
    return kind == OPSTAMP_UNIT_KIND_BEGIN ? std::nullopt : std::optional(Record{Record::kNote, site});
  constexpr std::array kTypes{Record::kEnd, Record::kBegin, Record::kEvent, Record::kData};
  return Record{kTypes[kind], (site - OPSTAMP_UNIT_FIRST_SITE) * OPSTAMP_UNIT_SITE_BYTES};
}

std::optional<Record> record_of(const opstamp_unit_entry& entry) {
  std::optional<Record> record = is_whole(entry) ? record_of(entry.tag) : std::nullopt;
  if (!record) return std::nullopt;
  record->cycle = opstamp_unit_cycle(&entry);
  record->index = index_in(entry);
  return record;
}

bool is_table_note(const Record& record) {
  return record.type == Record::kNote && record.site >= OPSTAMP_UNIT_FIRST_TABLE_NOTE;
}

bool opens(const Record& record) { return is_table_note(record) && record.site % 2 == 0; }

}  // namespace

struct Decoder::Sync {
  explicit Sync(const opstamp_unit_sync& words)
      : cycle(opstamp_unit_cycle(&words.entry)),
        index(index_in(words.entry)),
        depth(depth_in(words.entry.tag)),
        banks(words.parts[0] >> 1 | words.parts[1] >> 1 << 31),
        floor(words.parts[1] >> 2 & OPSTAMP_UNIT_MAX_DEPTH),
        notes(words.parts[1] >> (3 + kDepthBits)),
        follows_loss((words.parts[1] >> (2 + kDepthBits) & 1) != 0) {}

  uint64_t cycle;
  uint64_t index;
  uint32_t depth;
  uint32_t banks;
  uint32_t floor;
  uint16_t notes;
  bool follows_loss;
};

std::optional<Total> TotalReader::add(const Record& note) {
  const auto low = static_cast<uint32_t>(note.value);
  const auto high = static_cast<uint32_t>(note.value >> 32);
  if (note.site == OPSTAMP_NOTE_SUM) total_ = {low, high};
  const bool follows = note.site == OPSTAMP_NOTE_SUM || note.site == next_note_;
  forget();
  if (!follows) return std::nullopt;
  if (note.site == OPSTAMP_NOTE_SUM_RANGE) return Total{total_.site, total_.count, total_.cycles, low, high};
  if (note.site == OPSTAMP_NOTE_SUM_TOTAL) total_.cycles = note.value;
  next_note_ = note.site + 1;
  return std::nullopt;
}

void Decoder::skip() {
  is_lost_ = true;
  part_count_ = 0;
}

void Decoder::note_damage() {
  if (!std::exchange(is_damaged_, true)) listener_.on_damage();
  skip();
}

void Decoder::add(std::span<const uint32_t> words) {
  for (const uint32_t word : words) {
    if ((word & 1) != 0) {
      parts_[std::min(part_count_++, parts_.size() - 1)] = word;
      continue;
    }
    if (!add_tag(word)) note_damage();
    part_count_ = 0;
  }
}

// These three return false for damage.
bool Decoder::add_tag(uint32_t tag) {
  if (system_kind(tag) == OPSTAMP_UNIT_SYSTEM_SYNC && part_count_ == parts_.size())
    return add_sync(Sync({{parts_[0], parts_[1]}, {{parts_[2], parts_[3], parts_[4]}, tag}}));
  if (is_lost_) return true;
  std::optional<Record> record = record_of(tag);
  const bool has_value = OPSTAMP_UNIT_KIND(tag) == OPSTAMP_UNIT_KIND_DATA;
  if (!record || !epoch_cycle_ || part_count_ != (has_value ? 3 : 0)) return false;
  record->cycle = *epoch_cycle_ + OPSTAMP_UNIT_CLOCK(tag);
  record->value = has_value ? value_in(parts_) : 0;
  record->index = index_;
  if (!nest(*record, depth_in(tag))) return false;
  last_cycle_ = record->cycle;
  index_ += record->type <= Record::kData ? 1 : 0;
  notes_ += is_table_note(*record) ? 1 : 0;
  listener_.on_record(*record);
  return true;
}

bool Decoder::nest(const Record& record, uint32_t depth) {
  const bool is_too_deep = open_.size() == OPSTAMP_UNIT_MAX_DEPTH;
  if (record.type == Record::kEnd && depth != open_.size()) return false;
  if (record.type == Record::kEnd && !is_too_deep && !open_.empty()) open_.pop_back();
  if (record.type == Record::kBegin && !is_too_deep) open_.push_back(record.index);
  if (opens(record)) open_.clear();
  return true;
}

bool Decoder::add_sync(const Sync& sync) {
  const bool follows = sync.index == index_ && sync.notes == notes_ && sync.depth == open_.size();
  const bool is_gap = is_lost_ || sync.follows_loss;
  if (is_gap ? sync.index < index_ || sync.depth == OPSTAMP_UNIT_MAX_DEPTH : !follows) note_damage();
  if (is_gap || is_damaged_) bridge(sync, sync.cycle);
  epoch_cycle_ = sync.cycle >> OPSTAMP_UNIT_TIME_BITS << OPSTAMP_UNIT_TIME_BITS;
  return true;
}

// The begin of the zone that is open at that depth, unless a later one has taken its entry.
std::optional<Record> Decoder::begin_in_table(const Sync& sync, uint32_t depth) const {
  if (depth >= OPSTAMP_UNIT_TABLE_DEPTH || is_damaged_) return std::nullopt;
  const std::optional<Record> begin =
      record_of(table_.begins[depth][(sync.banks >> 2 * depth) % OPSTAMP_UNIT_BANKS]);
  return begin && begin->type == Record::kBegin && begin->index < sync.index ? begin : std::nullopt;
}

void Decoder::find_notes(Gap& gap) const {
  for (const auto& [place, value] : table_.notes) {
    std::optional<Record> note = record_of(place);
    if (!note || !is_table_note(*note) || (last_cycle_ && note->cycle <= *last_cycle_)) continue;
    if (OPSTAMP_UNIT_KIND(place.tag) == OPSTAMP_UNIT_KIND_DATA) {
      // The unit may have been between the two.
      if (!is_whole(value) || value.tag != place.tag) continue;
      note->value = value_in(value.parts);
    }
    const bool is_inside =
        note->cycle < gap.end_cycle && note->index >= gap.first_index && note->index <= gap.end_index;
    (is_inside ? gap.notes : gap.later_notes).push_back(*note);
  }
  std::ranges::sort(gap.notes, {}, &Record::cycle);
}

void Decoder::bridge(const Sync& sync, uint64_t end_cycle) {
  Gap gap{std::min(index_, sync.index), sync.index, end_cycle, sync.notes};
  gap.is_damage = is_damaged_;
  find_notes(gap);
  if (std::ranges::any_of(gap.notes, opens)) open_.clear();
  // The unit knows how far the nesting fell while it dropped. Where the ring overtook us, the table says.
  auto survivors = static_cast<uint32_t>(
      std::min<size_t>(open_.size(), is_lost_ ? sync.depth : std::min(sync.depth, sync.floor)));
  for (; is_lost_ && survivors > 0; --survivors) {
    const std::optional<Record> begin = begin_in_table(sync, survivors - 1);
    if (begin && begin->index == open_[survivors - 1]) break;
  }
  gap.ended = open_.size() - survivors;
  open_.resize(survivors);
  gap.survivors = open_;
  uint64_t next_index = gap.first_index;
  for (uint32_t depth = survivors; depth < sync.depth; ++depth) {
    std::optional<Record> begin = begin_in_table(sync, depth);
    if (begin && begin->index < next_index) begin.reset();
    if (begin) next_index = begin->index + 1;
    open_.push_back(begin ? begin->index : kUnknownBegin);
    gap.begins.push_back(begin);
  }
  if (end_cycle == UINT64_MAX) {
    gap.end_cycle = gap.notes.empty() ? last_cycle_.value_or(0) : gap.notes.back().cycle;
    for (const std::optional<Record>& begin : gap.begins)
      gap.end_cycle = std::max(gap.end_cycle, begin ? begin->cycle : 0);
  }
  if (!gap.notes.empty()) last_cycle_ = gap.notes.back().cycle;
  index_ = sync.index;
  notes_ = sync.notes;
  is_lost_ = is_damaged_ = false;
  listener_.on_gap(gap);
}

void Decoder::finish() {
  const opstamp_unit_sync& words = table_.status;
  if (is_lost_ || !are_parts(words.parts) || !is_whole(words.entry) ||
      system_kind(words.entry.tag) != OPSTAMP_UNIT_SYSTEM_SYNC)
    return;
  const Sync status(words);
  if (status.index > index_ || (status.index == index_ && static_cast<int16_t>(status.notes - notes_) > 0))
    bridge(status, UINT64_MAX);
}

}  // namespace opstamp::unit
