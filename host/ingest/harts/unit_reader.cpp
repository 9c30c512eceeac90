#include "host/ingest/harts/unit_reader.hpp"

#include <algorithm>
#include <utility>

namespace opstamp::harts {
namespace {

constexpr uint32_t kOpsInTable = 4;

bool begins_op(const unit::Record& note) { return note.site % 2 == 0; }
uint32_t number_of_ended(const unit::Record& note) { return static_cast<uint32_t>(note.value); }
uint32_t totals_of_ended(const unit::Record& note) {
  return (note.value >> 32) % (1U << OPSTAMP_NOTE_TOTALS_BITS);
}
uint64_t tag_of(const unit::Record& begin) { return begin.index + 1; }

}  // namespace

void UnitReader::add(const Frame& frame) {
  if (frame.header.kind == OPSTAMP_FRAME_UNIT_TABLE && frame.payload.size() > sizeof(uint32_t)) {
    const size_t offset = size_t{from_bytes<uint32_t>(frame.payload)} * sizeof(uint32_t);
    if (offset < sizeof(opstamp_unit_table))
      frame.payload.copy(reinterpret_cast<char*>(&decoder_.table()) + offset,
                         sizeof(opstamp_unit_table) - offset, sizeof(uint32_t));
  }
  if (frame.header.kind != OPSTAMP_FRAME_UNIT_WORDS) return;
  // Whoever found the frames missing has said so.
  if (std::exchange(may_lack_frames_, false)) {
    const bool had_reported = std::exchange(has_reported_damage_, true);
    decoder_.note_damage();
    has_reported_damage_ = had_reported;
  }
  if ((frame.header.flags & OPSTAMP_FRAME_FOLLOWS_SKIP) != 0) decoder_.skip();
  std::vector<uint32_t> words;
  each_in<uint32_t>(frame.payload, [&](uint32_t word) { words.push_back(word); });
  decoder_.add(words);
}

void UnitReader::end_round(opstamp_stream_state& state, bool /*is_exact*/, bool is_last) {
  if (is_last) {
    if (decoder_.is_lost()) decoder_.note_damage();
    decoder_.finish();
    release_op_end();
  }
  state = {.ops = static_cast<uint32_t>(ops_),
           .has_skipped = state.has_skipped,
           .strays = {static_cast<uint32_t>(strays_), static_cast<uint32_t>(strays_ >> 32)}};
}

bool UnitReader::awaits_end(uint64_t tag) const {
  return std::ranges::any_of(
      open_, [&](const Begin& begin) { return begin.record && tag_of(*begin.record) == tag; });
}

void UnitReader::on_damage() {
  release_op_end();
  if (!std::exchange(has_reported_damage_, true)) {
    findings_.add(finding_at(
        FindingKind::kCorruptData, where_,
        "the stamp unit's ring holds words that are no records, and those around them were skipped"));
  }
  records.push_back({.type = LogRecord::kDamage});
}

void UnitReader::on_record(const unit::Record& record) {
  last_cycle_ = std::max(last_cycle_, record.cycle);
  if (const std::optional<uint64_t> since = std::exchange(stall_cycle_, std::nullopt); since && !op_end_) {
    records.push_back({.type = LogRecord::kPage,
                       .cycle = record.cycle,
                       .value = record.cycle - std::min(record.cycle, *since),
                       .index = index_of(record.index)});
  }
  if (record.type == unit::Record::kStall) {
    stall_cycle_ = record.cycle;
  } else if (record.type == unit::Record::kNote) {
    add_note(record);
  } else if (is_in_op_) {
    add_marker(record);
  } else {
    ++strays_;
    if (op_end_) ++op_end_->index;
  }
}

void UnitReader::add_marker(const unit::Record& marker) {
  constexpr std::array kTypes{LogRecord::kBegin, LogRecord::kEnd, LogRecord::kEvent, LogRecord::kData};
  LogRecord record{.type = kTypes.at(marker.type),
                   .has_time = true,
                   .site = marker.site,
                   .cycle = marker.cycle,
                   .value = marker.value,
                   .index = index_of(marker.index)};
  if (marker.cycle < last_cycle_) record.trust = Trust::kAnomalous;
  // A handler's zones may come between a name and its marker.
  std::optional<uint32_t> name;
  if (!names_.empty() && names_.back().depth == open_.size() &&
      (marker.type == unit::Record::kEnd || names_.back().site == marker.site)) {
    name = names_.back().site;
    names_.pop_back();
  }
  const bool is_either = std::exchange(follows_gap_, false) && !name;
  if (marker.type == unit::Record::kEnd) {
    end_zone(record, name, is_either);
  } else {
    sites_.note(marker.site);
  }
  if (marker.type == unit::Record::kBegin && open_.size() <= OPSTAMP_UNIT_MAX_DEPTH) {
    open_.push_back({marker, name ? Origin::kNamed : is_either ? Origin::kEither : Origin::kScope});
    record.tag = tag_of(marker);
    record.is_open = !name;
  }
  records.push_back(record);
}

void UnitReader::end_zone(LogRecord& record, std::optional<uint32_t> name, bool is_either) {
  const auto found = std::find_if(open_.rbegin(), open_.rend(), [&](const Begin& begin) {
    if (!begin.record || is_either) return true;
    return name ? begin.origin != Origin::kScope && sites_.have_one_name(begin.record->site, *name)
                : begin.origin != Origin::kNamed;
  });
  if (name) {
    record.type = LogRecord::kNamedEnd;
    record.site = *name;
    sites_.note(*name);
  }
  if (found == open_.rend()) {
    // The unit's depth went wrong among the lost markers, so an earlier end may have gone to the wrong zone.
    if (std::exchange(has_bridged_zones_, false)) {
      findings_.add(finding_at(
          FindingKind::kUnpairedMarker, where_,
          "after lost markers, an end has no begin, so the zones that span the loss may have wrong ends. The "
          "likely cause is an OPSTAMP_END that does not nest, among the lost markers"));
    }
    return;
  }
  record.tag = found->record ? tag_of(*found->record) : 0;
  open_.erase(std::next(found).base());
}

void UnitReader::add_note(const unit::Record& note) {
  if (note.site == OPSTAMP_NOTE_NAMED) {
    if (names_.size() <= OPSTAMP_DUMP_LEVELS)
      names_.push_back({static_cast<uint32_t>(note.value), open_.size()});
  } else if (note.site < OPSTAMP_UNIT_FIRST_TABLE_NOTE) {
    if (const std::optional<unit::Total> total = total_.add(note)) add_total(*total, note);
  } else if (begins_op(note)) {
    begin_op(ops_ + 1, note);
  } else {
    if (number_of_ended(note) != static_cast<uint32_t>(ops_)) on_damage();
    end_op(note);
  }
}

void UnitReader::add_total(const unit::Total& total, const unit::Record& note) {
  if (!op_end_) return;
  sites_.note(total.site);
  if (total.count == 0) {
    ++strays_;  // its only pass ended after the op
  } else {
    records.push_back({.type = LogRecord::kTotal,
                       .site = total.site,
                       .cycle = op_end_->cycle,
                       .value = total.cycles,
                       .index = index_of(note.index) + op_totals_,
                       .sum = {total.count, total.min_cycles, total.max_cycles},
                       .sums_cycle = op_end_->cycle});
  }
  if (++op_totals_ >= totals_of_ended(*op_end_)) release_op_end();
}

void UnitReader::begin_op(uint64_t number, const unit::Record& note) {
  release_op_end();
  ops_ = number;
  is_in_op_ = true;
  follows_gap_ = has_bridged_zones_ = false;
  open_.clear();
  names_.clear();
  records.push_back({.type = LogRecord::kOpBegin,
                     .site = static_cast<uint32_t>(note.value >> 32),
                     .cycle = note.cycle,
                     .value = static_cast<uint32_t>(note.value),
                     .index = index_of(note.index),
                     .tag = number});
}

void UnitReader::end_op(const unit::Record& note) {
  release_op_end();
  is_in_op_ = false;
  open_.clear();
  op_end_ = note;
  op_totals_ = 0;
  if (totals_of_ended(note) == 0) release_op_end();
}

// Its note also says how many totals there have been, so those of forgotten ops are counted too.
void UnitReader::release_op_end() {
  const std::optional<unit::Record> note = std::exchange(op_end_, std::nullopt);
  if (!note) return;
  totals_ += totals_of_ended(*note);
  records.push_back({.type = LogRecord::kOpEnd, .cycle = note->cycle, .index = index_of(note->index)});
  const uint32_t unseen = (static_cast<uint32_t>(note->value >> 32) -
                           (static_cast<uint32_t>(totals_) << OPSTAMP_NOTE_TOTALS_BITS)) >>
                          OPSTAMP_NOTE_TOTALS_BITS;
  totals_ += unseen;
  if (unseen != 0) add_gap(note->index, note->cycle);
}

void UnitReader::add_gap(uint64_t unit_index, uint64_t cycle) {
  records.push_back({.type = LogRecord::kGap, .cycle = cycle, .index = index_of(unit_index), .tag = ops_});
}

// How many ops' begins and ends there have been. The unit counts them in 16 bits, and the table is near that.
uint64_t UnitReader::edges_after(const unit::Gap& gap) const {
  const uint64_t known = 2 * ops_ - (is_in_op_ ? 1 : 0);
  uint64_t near = 0;
  for (const auto* notes : {&gap.notes, &gap.later_notes}) {
    for (const unit::Record& note : *notes)
      near = std::max(near, begins_op(note) ? 0 : 2 * uint64_t{number_of_ended(note)});
  }
  const uint64_t least = std::max(known, near - std::min<uint64_t>(near, INT16_MAX));
  return least + static_cast<uint16_t>(gap.notes_after - least);
}

void UnitReader::on_gap(const unit::Gap& gap) {
  stall_cycle_.reset();
  total_.forget();
  names_.clear();
  // Among totals, the next may still be stored.
  if (op_end_ && gap.first_index == gap.end_index && edges_after(gap) == 2 * ops_) return;
  release_op_end();
  const uint64_t edges = edges_after(gap);
  const uint64_t ops = (edges + 1) / 2;
  if (is_in_op_) add_gap(gap.first_index, last_cycle_);
  for (const unit::Record& note : gap.notes) {
    const uint64_t slot = (note.site - OPSTAMP_UNIT_FIRST_TABLE_NOTE) / 2;
    const uint64_t number = begins_op(note) ? ops - (ops - slot) % kOpsInTable : number_of_ended(note);
    if (number > ops || number < ops_ + (begins_op(note) ? 1 : 0)) continue;
    last_cycle_ = std::max(last_cycle_, note.cycle);
    release_op_end();
    if (begins_op(note)) {
      begin_op(number, note);
    } else {
      ops_ = number;
      add_gap(note.index, note.cycle);
      end_op(note);
    }
  }
  // An op whose end is not in the table has ended all the same.
  const bool lost_end = is_in_op_ && ops == ops_ && edges % 2 == 0;
  if (edges != 2 * ops_ || gap.first_index != gap.end_index || !op_end_) release_op_end();
  if (lost_end) records.push_back({.type = LogRecord::kLostOpEnd});
  if (ops != ops_ || edges % 2 == 0) open_.clear();
  ops_ = ops;
  is_in_op_ = edges % 2 != 0;
  if (op_end_) return;
  add_gap(gap.end_index, gap.end_cycle);
  follows_gap_ = true;
  if (!is_in_op_) return;

  const std::vector<Begin> before = std::exchange(open_, {});
  for (const uint64_t index : gap.survivors) {
    const auto same = std::ranges::find_if(
        before, [&](const Begin& begin) { return begin.record && begin.record->index == index; });
    open_.push_back(same != before.end() ? *same : Begin{});
  }
  for (const std::optional<unit::Record>& begin : gap.begins)
    open_.push_back({begin, begin && sites_.is_named(begin->site) ? Origin::kNamed : Origin::kEither});
  has_bridged_zones_ = has_bridged_zones_ || !open_.empty();
  for (const Begin& begin : open_) {
    if (!begin.record) continue;
    sites_.note(begin.record->site);
    last_cycle_ = std::max(last_cycle_, begin.record->cycle);
    records.push_back({.type = LogRecord::kBegin,
                       .is_open = true,
                       .is_held = true,
                       .site = begin.record->site,
                       .cycle = begin.record->cycle,
                       .tag = tag_of(*begin.record)});
  }
}

}  // namespace opstamp::harts
