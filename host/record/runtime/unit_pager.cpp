#include "host/record/runtime/unit_pager.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace opstamp {
namespace {

constexpr uint32_t low_word(uint64_t number) { return static_cast<uint32_t>(number); }
constexpr uint32_t high_word(uint64_t number) { return static_cast<uint32_t>(number >> 32); }

bool follows_kernel(const unit::Record& note) {
  return note.site == OPSTAMP_NOTE_KERNEL_END || note.site == OPSTAMP_NOTE_LAUNCH_END;
}

}  // namespace

void UnitPager::open(uint32_t flags, uint64_t cycle) {
  header_.extent = flags;
  ++header_.sequence;
  header_.open_cycle = anchor_cycle_ = last_cycle_ = cycle;
  page_.assign(sizeof header_ / sizeof(uint32_t), 0);
}

void UnitPager::close(uint32_t flags, uint64_t cycle) {
  if (cycle - anchor_cycle_ > OPSTAMP_CLOCK_MASK) add_anchor(OPSTAMP_CLOCK, last_cycle_);
  header_.extent |= flags | page_.size() * sizeof(uint32_t);
  header_.close_cycle = cycle;
  std::memcpy(page_.data(), &header_, sizeof header_);
  pages.push_back(std::exchange(page_, {}));
}

void UnitPager::add_anchor(uint32_t kind, uint64_t cycle) {
  page_.insert(page_.end(), {kind, low_word(cycle), high_word(cycle)});
  anchor_cycle_ = cycle;
}

// A page turn takes no time here. A silence that a page's marker could not span gets a full time on each
// side.
void UnitPager::add(uint64_t cycle, std::initializer_list<uint32_t> words) {
  constexpr size_t kMostAddedWords = 24;
  if (page_.size() + kMostAddedWords > OPSTAMP_MAX_PAGE_BYTES / sizeof(uint32_t)) {
    close(OPSTAMP_PAGE_CLOSED, last_cycle_);
    open(0, last_cycle_);
  }
  if (cycle - anchor_cycle_ > OPSTAMP_CLOCK_MASK) {
    add_anchor(OPSTAMP_CLOCK, last_cycle_);
    add_anchor(OPSTAMP_CLOCK, cycle);
  }
  page_.insert(page_.end(), words);
  last_cycle_ = cycle;
}

// Returns whether the note is one of those that start a launch.
bool UnitPager::add_id(const unit::Record& note) {
  if (note.site == OPSTAMP_NOTE_IMAGE) {
    next_launch_ = {.image = low_word(note.value)};
  } else if (note.site == OPSTAMP_NOTE_TRACE) {
    next_launch_.trace_id = low_word(note.value);
    next_launch_.replay = high_word(note.value);
  } else if (note.site == OPSTAMP_NOTE_LAUNCH) {
    if (is_in_launch()) close(OPSTAMP_PAGE_CLOSED, last_cycle_);
    next_launch_.sequence = header_.sequence;
    header_ = std::exchange(next_launch_, {});
    header_.op_id = low_word(note.value);
    header_.serial = high_word(note.value);
    totals_ = 0;
    open(OPSTAMP_PAGE_FIRST, note.cycle);
  } else {
    return false;
  }
  return true;
}

void UnitPager::add_note(const unit::Record& note) {
  const uint64_t cycle = note.cycle;
  if (const std::optional<unit::Total> total = total_.add(note)) {
    ++totals_;
    add(cycle, {OPSTAMP_TOTAL, low_word(cycle), total->site, total->count, low_word(total->cycles),
                high_word(total->cycles), total->min_cycles, total->max_cycles});
  } else if (note.site == OPSTAMP_NOTE_KERNEL_BEGIN || note.site == OPSTAMP_NOTE_KERNEL_END) {
    add(cycle, {});
    add_anchor(note.site == OPSTAMP_NOTE_KERNEL_BEGIN ? OPSTAMP_KERNEL_BEGIN : OPSTAMP_KERNEL_END, cycle);
  } else if (note.site == OPSTAMP_NOTE_LAUNCH_END) {
    if (note.value > totals_) add_gap({.markers = note.value - totals_}, last_cycle_);
    close(OPSTAMP_PAGE_CLOSED | OPSTAMP_PAGE_LAST, cycle);
  }
}

void UnitPager::on_record(const unit::Record& record) {
  const std::optional<uint64_t> stall_cycle = std::exchange(stall_cycle_, std::nullopt);
  if ((record.type == unit::Record::kNote && add_id(record)) || !is_in_launch()) return;
  const uint64_t cycle = record.cycle;
  if (stall_cycle) {
    close(OPSTAMP_PAGE_CLOSED, *stall_cycle);
    open(OPSTAMP_PAGE_STALLED, cycle);
  }
  switch (record.type) {
    case unit::Record::kBegin: return add(cycle, {record.site | OPSTAMP_KIND_BEGIN, low_word(cycle)});
    case unit::Record::kEnd: return add(cycle, {low_word(cycle) << 1});
    case unit::Record::kEvent: return add(cycle, {record.site | OPSTAMP_KIND_EVENT, low_word(cycle)});
    case unit::Record::kData:
      return add(cycle, {record.site | OPSTAMP_KIND_DATA, low_word(cycle), low_word(record.value),
                         high_word(record.value)});
    case unit::Record::kNote: return add_note(record);
    case unit::Record::kStall: stall_cycle_ = cycle;
  }
}

void UnitPager::add_gap(opstamp_gap gap, uint64_t close_cycle) {
  close(OPSTAMP_PAGE_CLOSED, last_cycle_);
  gap.page = header_;
  gap.page.extent = OPSTAMP_PAGE_GAP | OPSTAMP_PAGE_CLOSED | sizeof gap;
  gap.page.sequence += 1;
  gap.page.open_cycle = last_cycle_;
  gap.page.close_cycle = close_cycle;
  gap.flags = OPSTAMP_GAP_LACKS_HALVES;
  gap.record_bytes = gap.markers * sizeof(uint32_t);
  gap.pages = gap.record_bytes / OPSTAMP_MAX_PAGE_BYTES + 1;
  header_.sequence += gap.pages;
  std::memcpy(pages.emplace_back(sizeof gap / sizeof(uint32_t)).data(), &gap, sizeof gap);
  open(0, close_cycle);
}

void UnitPager::on_gap(const unit::Gap& lost) {
  stall_cycle_.reset();
  total_.forget();
  const auto late = std::ranges::find_if(lost.notes, follows_kernel);
  for (auto note = lost.notes.begin(); note != late; ++note) on_record(*note);
  opstamp_gap gap{.ends = lost.ended,
                  .begins = static_cast<uint32_t>(lost.begins.size()),
                  .markers = lost.end_index - lost.first_index};
  for (size_t i = 0; i < std::min<size_t>(lost.begins.size(), OPSTAMP_GAP_DEPTH); ++i) {
    const unit::Record begin = lost.begins[i].value_or(unit::Record{});
    gap.begin_sites[i] = begin.site;
    gap.begin_cycles[i] = begin.cycle;
  }
  if (is_in_launch() && !lost.is_damage && gap.markers + gap.ends + gap.begins != 0)
    add_gap(gap, late != lost.notes.end() ? late->cycle : lost.end_cycle);
  for (auto note = late; note != lost.notes.end(); ++note) on_record(*note);
}

// An empty page stands for damage.
void UnitPager::on_damage() {
  const bool was_in_launch = is_in_launch();
  if (was_in_launch) close(OPSTAMP_PAGE_CLOSED, last_cycle_);
  pages.emplace_back();
  if (was_in_launch) open(0, last_cycle_);
}

void UnitPager::halt(uint64_t cycle) {
  if (is_in_launch()) close(0, cycle);
}

}  // namespace opstamp
