#include "host/ingest/harts/slot_reader.hpp"

#include <fmt/core.h>

#include <utility>

namespace opstamp::harts {
namespace {

// Twice as deep as zones may nest. The oldest beyond that have lost their ends.
constexpr size_t kMaxBegins = 8192;

uint32_t kind_of(const opstamp_slot& slot) { return slot.word & OPSTAMP_KIND_MASK; }
uint64_t wide_in(std::span<const opstamp_slot> slots) { return value_of({slots[0].value, slots[1].value}); }

}  // namespace

SlotReader::SlotReader(const RiscAddress& where, const opstamp_buffer& buffer, uint32_t stream,
                       SiteNames& sites, Findings& findings)
    : where_(where),
      buffer_(buffer),
      sites_(sites),
      findings_(findings),
      // The third of the scratch slots, which follow the state.
      scratch_place_(place_of(offset_of(buffer.streams, stream) + state_bytes_of(buffer) + 2 * kSlotBytes)) {}

void SlotReader::add(const Frame& frame) {
  if (frame.header.kind == OPSTAMP_FRAME_HELD) add_held(frame.payload);
  if (frame.header.kind == OPSTAMP_FRAME_SLOTS) add_slots(frame);
  if (frame.header.kind == OPSTAMP_FRAME_STATE &&
      from_bytes<opstamp_stream_state>(frame.payload).clashes != 0)
    has_intruder_ = true;
}

void SlotReader::add_held(std::string_view payload) {
  each_in<opstamp_held>(payload, [&](const opstamp_held& held) {
    std::erase_if(held_, [&](const opstamp_held& other) { return other.offset == held.offset; });
    if (held_.size() < kMaxBegins) held_.push_back(held);
  });
}

void SlotReader::note_damage(std::string_view text) {
  if (!std::exchange(is_damaged_, true)) findings_.add(finding_at(FindingKind::kCorruptData, where_, text));
  records.push_back({.type = LogRecord::kDamage, .index = value_of(next_.markers_before)});
}

// A marker counts itself after it has moved the cursor.
void SlotReader::end_round(opstamp_stream_state& state, bool is_exact, bool /*is_last*/) {
  if (is_exact && buffer_.cursor_is_in_tp == 0 && !may_lack_frames_ &&
      next_.stamped_before - state.stamped > 1)
    has_intruder_ = true;
}

// Whether a begin in the missing slots may have had that place, so that an end there proves nothing.
bool SlotReader::may_be_reused(uint16_t place, const opstamp_slots_frame& until) const {
  const auto lies_in = [&](uint64_t first, uint64_t end) {
    return static_cast<uint16_t>(place - place_of(first)) < end - first;
  };
  // One stream takes its pages one after another, and several take them in no known order.
  const uint32_t turns = until.sequence - next_.sequence;
  if (turns >= buffer_.pages.count || (turns > 1 && buffer_.streams.count > 1)) return true;
  if (next_.offset <= until.offset) return lies_in(next_.offset, until.offset);
  return lies_in(next_.offset, offset_of(buffer_.pages, buffer_.pages.count)) ||
         lies_in(buffer_.pages.offset, until.offset);
}

void SlotReader::add_gap(const opstamp_slots_frame& place, bool is_damage) {
  has_gaps_ = true;
  if (is_damage) records.push_back({.type = LogRecord::kDamage, .index = value_of(next_.markers_before)});
  records.push_back({.type = LogRecord::kGap,
                     .cycle = value_of(place.open_cycle),
                     .index = value_of(place.markers_before),
                     .tag = place.ops_before});
  const auto is_begin_of = [&](const Begin& begin, const opstamp_held& held) {
    return begin.place == place_of(held.offset) &&
           ((begin.clock ^ held.cycle.low) & marker_clock_mask(buffer_)) == 0;
  };
  std::erase_if(begins_, [&](const Begin& begin) {
    return may_be_reused(begin.place, place) &&
           std::ranges::none_of(held_, [&](const opstamp_held& held) { return is_begin_of(begin, held); });
  });
  std::ranges::stable_sort(held_, {}, [](const opstamp_held& held) { return value_of(held.cycle); });
  for (const opstamp_held& held : held_) {
    const auto known =
        std::ranges::find_if(begins_, [&](const Begin& begin) { return is_begin_of(begin, held); });
    const uint32_t site = sites_.word_in(held.word);
    records.push_back({.type = LogRecord::kBegin,
                       .trust = (held.word & OPSTAMP_SLOT_STOP) != 0 ? Trust::kAmbiguous : Trust::kExact,
                       .is_open = (held.word & OPSTAMP_SLOT_OPEN) != 0,
                       .is_held = true,
                       .site = site,
                       .cycle = value_of(held.cycle),
                       .tag = known != begins_.end()
                                  ? known->tag
                                  : add_begin(place_of(held.offset), site, held.cycle.low)});
  }
}

void SlotReader::enter(const opstamp_slots_frame& place, uint32_t flags) {
  const bool starts_page = (flags & OPSTAMP_FRAME_STARTS_PAGE) != 0;
  const bool is_at_edge =
      next_.sequence == 0 ||
      (next_.offset + kSlotBytes - buffer_.pages.offset) % buffer_.pages.stride_bytes == 0;
  const bool is_next = starts_page ? is_at_edge && place.sequence == next_.sequence + 1
                                   : place.sequence == next_.sequence && place.offset == next_.offset;
  const bool follows_damage = (flags & OPSTAMP_FRAME_FOLLOWS_DAMAGE) != 0;
  const bool has_gap = !is_next || follows_damage || (flags & OPSTAMP_TURN_FOLLOWS_DROP) != 0;
  if (has_gap) {
    add_gap(place, follows_damage || (!is_next && (may_lack_frames_ || !starts_page)));
  } else {
    if (buffer_.cursor_is_in_tp == 0 && place.stamped_before != next_.stamped_before) has_intruder_ = true;
    if (value_of(place.markers_before) != value_of(next_.markers_before) && !has_intruder_)
      note_damage(fmt::format("page {} does not hold the markers that were counted in it", next_.sequence));
    if (place.ops_before != next_.ops_before) add_gap(place, true);
  }
  if (starts_page || has_gap) {
    records.push_back({.type = starts_page ? LogRecord::kPage : LogRecord::kClock,
                       .site = flags,
                       .cycle = value_of(place.open_cycle),
                       .value = place.stall_cycles,
                       .index = value_of(place.markers_before)});
  }
  last_cycle_ = std::max(last_cycle_, value_of(place.open_cycle));
  next_ = place;
  held_.clear();
  may_lack_frames_ = false;
}

void SlotReader::add_slots(const Frame& frame) {
  enter(from_bytes<opstamp_slots_frame>(frame.payload), frame.header.flags);
  std::vector<opstamp_slot> slots;
  each_in<opstamp_slot>(frame.payload.substr(std::min(frame.payload.size(), sizeof next_)),
                        [&](const opstamp_slot& slot) { slots.push_back(slot); });
  for (std::span<const opstamp_slot> rest = slots; !rest.empty();) {
    const uint32_t count = opstamp_record_slots(rest[0].word);
    const bool is_whole = count != 0 && count <= rest.size() &&
                          std::all_of(rest.begin() + 1, rest.begin() + count, [](const opstamp_slot& slot) {
                            return kind_of(slot) == OPSTAMP_SLOT_MORE;
                          });
    if (!is_whole) {
      note_damage(fmt::format("in page {}, the word {:#010x} starts no record, and was skipped",
                              next_.sequence, rest[0].word));
    } else if (kind_of(rest[0]) == OPSTAMP_SLOT_CONTROL) {
      add_control(rest);
    } else if (kind_of(rest[0]) != OPSTAMP_SLOT_HOLE) {
      add_marker(rest);
    }
    for (uint32_t left = is_whole ? count : 1; left != 0; --left, rest = rest.subspan(1))
      opstamp_pass_slot(&next_, rest[0].word);
  }
}

uint64_t SlotReader::add_begin(uint16_t place, uint32_t site, uint32_t clock) {
  if (begins_.size() == kMaxBegins) begins_.erase(begins_.begin(), begins_.begin() + kMaxBegins / 2);
  sites_.note(site);
  begins_.push_back({place, site, clock, ++tags_});
  return tags_;
}

// The innermost's tag, or 0.
uint64_t SlotReader::take_begin(auto is_its_begin) {
  const auto found = std::find_if(begins_.rbegin(), begins_.rend(), is_its_begin);
  if (found == begins_.rend()) return 0;
  const uint64_t tag = found->tag;
  begins_.erase(std::next(found).base());
  return tag;
}

bool SlotReader::awaits_end(uint64_t tag) const {
  return std::ranges::binary_search(begins_, tag, {}, &Begin::tag);
}

void SlotReader::add_marker(std::span<const opstamp_slot> slots) {
  const opstamp_slot& slot = slots[0];
  LogRecord record{.type = LogRecord::kEvent,
                   .site = sites_.word_in(slot.word),
                   .cycle = slot.value,
                   .index = value_of(next_.markers_before)};
  if (kind_of(slot) != OPSTAMP_SLOT_END && kind_of(slot) != OPSTAMP_SLOT_BEGIN) sites_.note(record.site);
  switch (kind_of(slot)) {
    case OPSTAMP_SLOT_END: {
      const auto place = static_cast<uint16_t>(slot.word);
      record.type = LogRecord::kEnd;
      record.tag = take_begin([&](const Begin& begin) { return begin.place == place; });
      record.is_unrecorded = record.tag == 0 && place == scratch_place_;
      has_stray_end_ = has_stray_end_ || (record.tag == 0 && !record.is_unrecorded && !has_gaps_);
      break;
    }
    case OPSTAMP_SLOT_BEGIN:
      record.type = LogRecord::kBegin;
      record.is_open = (slot.word & OPSTAMP_SLOT_OPEN) != 0;
      record.tag = add_begin(place_of(next_.offset), record.site, slot.value);
      break;
    case OPSTAMP_SLOT_NAMED_END:
      record.type = LogRecord::kNamedEnd;
      record.tag =
          take_begin([&](const Begin& begin) { return sites_.have_one_name(begin.site, record.site); });
      break;
    case OPSTAMP_SLOT_DATA:
      record.type = LogRecord::kData;
      record.value = wide_in(slots.subspan(1));
      break;
    default: break;
  }
  records.push_back(record);
}

void SlotReader::add_control(std::span<const opstamp_slot> slots) {
  // An op's end is timed before its record is given room, so it may be a little older than its page.
  constexpr int kSpareBits = 64 - OPSTAMP_RECORD_CLOCK_BITS;
  const uint64_t page_cycle = value_of(next_.open_cycle);
  const uint64_t bits = uint64_t{slots[1].word >> 3} << 32 | slots[0].value;
  LogRecord record{
      .cycle = page_cycle + (static_cast<int64_t>((bits - page_cycle) << kSpareBits) >> kSpareBits),
      .value = slots[1].value,
      .index = value_of(next_.markers_before)};
  switch (slots[0].word & ~OPSTAMP_SLOT_FLAGS) {
    case OPSTAMP_RECORD_LAUNCH: record.site = slots[2].value; [[fallthrough]];
    case OPSTAMP_RECORD_OP_BEGIN:
      record.type = LogRecord::kOpBegin;
      record.tag = uint64_t{next_.ops_before} + 1;
      break;
    case OPSTAMP_RECORD_OP_END: record.type = LogRecord::kOpEnd; break;
    case OPSTAMP_RECORD_TOTAL:
      record.type = LogRecord::kTotal;
      record.site = slots[1].value;
      record.value = wide_in(slots.subspan(3));
      record.sum = {slots[2].value, slots[5].value, slots[6].value};
      record.sums_cycle = wide_in(slots.subspan(7));
      sites_.note(record.site);
      break;
    case OPSTAMP_RECORD_SWITCH: record.type = LogRecord::kSwitch; break;
    case OPSTAMP_RECORD_INTERRUPT: record.type = LogRecord::kLeave; break;
    case OPSTAMP_RECORD_SKIPPED: record.type = LogRecord::kSkipped; break;
    default: break;
  }
  last_cycle_ = std::max(last_cycle_, record.cycle);
  records.push_back(record);
}

}  // namespace opstamp::harts
