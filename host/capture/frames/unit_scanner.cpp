#include "host/capture/frames/unit_scanner.hpp"

#include <algorithm>
#include <utility>

namespace opstamp {
namespace {

uint64_t table_offset_in(const opstamp_buffer& buffer) {
  return buffer.pages.offset - sizeof(opstamp_unit_table);
}

template <typename T>
std::string_view bytes_in(std::span<const T> values) {
  return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
}

}  // namespace

UnitView::UnitView(const PoolView& pool)
    : pool_(pool),
      ring_(pool.buffer.pages.count),
      head_(pool.at<uint32_t>(offsetof(opstamp_unit_buffer, ring.head))) {
  if (head_ && !ring_.is_possible(*head_)) head_.reset();
}

std::optional<std::vector<uint32_t>> UnitView::last_words(uint32_t count) const {
  std::vector<uint32_t> words(count);
  bool are_there = head_.has_value();
  ring_.each_part(head_.value_or(0), words, [&](size_t index, std::span<uint32_t> part) {
    are_there = are_there && pool_.read(offset_of(pool_.buffer.pages, index), part.data(), part.size_bytes());
  });
  return are_there ? std::optional(std::move(words)) : std::nullopt;
}

// The head's count of laps wraps, so the time of the latest op's edge comes first.
std::pair<uint64_t, uint64_t> UnitView::progress() const {
  const auto table =
      pool_.at<opstamp_unit_table>(table_offset_in(pool_.buffer)).value_or(opstamp_unit_table{});
  uint64_t cycle = 0;
  for (const auto& [note, value] : table.notes)
    cycle = std::max(cycle, note.tag != 0 ? opstamp_unit_cycle(&note) : 0);
  for (const opstamp_unit_entry& begin : table.begins[0])
    cycle = std::max(cycle, cycle != 0 && begin.tag != 0 ? opstamp_unit_cycle(&begin) : 0);
  return {cycle, head_.value_or(0) & OPSTAMP_UNIT_PLACE_MASK};
}

std::optional<bool> UnitView::agrees_with(const UnitView& other) const {
  if (!head_ || !other.head_) return std::nullopt;
  const uint32_t ahead = ring_.distance(*head_, *other.head_);
  if (ahead > ring_.distance(*other.head_, *head_)) return other.agrees_with(*this);
  const uint32_t theirs = ring_.readable(*other.head_);
  const uint32_t shared = std::min(ring_.readable(*head_), theirs - std::min(theirs, ahead));
  if (shared == 0) return std::nullopt;
  const auto older = last_words(shared);
  const auto newer = other.last_words(shared + ahead);
  if (!older || !newer) return std::nullopt;
  return std::equal(older->begin(), older->end(), newer->begin());
}

void UnitScanner::send(const PoolView& pool, uint32_t kind, std::string_view payload, uint32_t flags) {
  frames_.add(hart_, pool.buffer, 0, kind, payload, flags);
}

void UnitScanner::scan(const PoolView& pool, bool is_last) {
  constexpr size_t kWordsInAFrame = 512;
  const UnitView view(pool);
  const uint32_t head = view.head().value_or(0);
  const std::optional<std::vector<uint32_t>> words = view.last_words(ring_.readable(head));
  if (!is_last && (!words || words->empty())) return;
  const opstamp_stream_state state{.has_skipped = pool.state(0).has_skipped};
  if (is_last || std::exchange(has_sent_interrupts_, state.has_skipped != 0) != (state.has_skipped != 0))
    send(pool, OPSTAMP_FRAME_STATE, bytes_of(state), words ? 0 : OPSTAMP_FRAME_IS_CUT);
  if (!words) {
    const bool is_cut = !pool.at<uint32_t>(offset_of(pool.buffer.pages, ring_.words() - 1));
    return frames_.write(
        finding_at(is_cut ? FindingKind::kTruncated : FindingKind::kCorruptData, track_of_hart(hart_),
                   is_cut ? "the dump ends inside this buffer, so its markers cannot be read"
                          : "the stamp unit's head was written over, so its last markers cannot be found"));
  }
  if (is_last) {
    const std::vector<opstamp_unwritten_sum> sums = pool.unwritten_sums(0);
    if (!sums.empty()) send(pool, OPSTAMP_FRAME_SUMS, bytes_in<opstamp_unwritten_sum>(sums));
  }
  uint32_t flags = words->size() < ring_.unread(head) ? OPSTAMP_FRAME_FOLLOWS_SKIP : 0;
  if (flags != 0) words_needing_table_ = OPSTAMP_UNIT_LEAD_WORDS;
  if (words_needing_table_ != 0 || (head & OPSTAMP_UNIT_HEAD_HAS_LOST) != 0) {
    const auto table =
        pool.at<opstamp_unit_table>(table_offset_in(pool.buffer)).value_or(opstamp_unit_table{});
    send(pool, OPSTAMP_FRAME_UNIT_TABLE, std::string(sizeof(uint32_t), '\0').append(bytes_of(table)));
  }
  words_needing_table_ -= std::min<size_t>(words_needing_table_, words->size());
  for (std::span<const uint32_t> rest = *words; !rest.empty(); flags = 0) {
    const size_t count = std::min(rest.size(), kWordsInAFrame);
    send(pool, OPSTAMP_FRAME_UNIT_WORDS, bytes_in(rest.first(count)), flags);
    rest = rest.subspan(count);
  }
  ring_.advance_to(head);
}

}  // namespace opstamp
