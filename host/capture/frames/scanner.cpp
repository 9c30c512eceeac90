#include "host/capture/frames/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "host/base/text.hpp"

namespace opstamp {
namespace {

constexpr uint32_t kFramesForADescription = 256;

opstamp_buffer as_sent(opstamp_buffer description) {
  description.magic[0] = description.keeps_unread = 0;
  return description;
}

}  // namespace

BufferScanner::BufferScanner(FrameRecorder& frames, uint32_t hart, const opstamp_buffer& description)
    : frames_(frames), hart_(hart), buffer_(as_sent(description)), streams_(description.streams.count) {
  for (uint32_t number = 0; number < streams_.size(); ++number) streams_[number].number = number;
  if (is_of_unit(buffer_)) unit_.emplace(frames, hart, buffer_);
  send_description();
}

BufferScanner::Receipt BufferScanner::receipt(uint32_t stream, OnFull on_full) const {
  if (unit_) return {offsetof(opstamp_unit_buffer, ring.tail), unit_->tail(static_cast<uint32_t>(on_full))};
  return {offset_of(buffer_.streams, stream) + offsetof(opstamp_stream_state, drained),
          streams_.at(stream).drained};
}

void BufferScanner::send_description() {
  frames_.add(hart_, buffer_, 0, OPSTAMP_FRAME_BUFFER, bytes_of(buffer_));
}

void BufferScanner::describe(const opstamp_buffer& description) {
  const opstamp_buffer before = std::exchange(buffer_, as_sent(description));
  if (bytes_of(before) != bytes_of(buffer_)) send_description();
}

void BufferScanner::report(Stream& stream, FindingKind kind, std::string_view text) {
  if (!std::exchange(stream.is_damaged, true))
    frames_.write(finding_at(kind, track_of_stream(hart_, buffer_, stream.number), text));
}

template <typename T>
void BufferScanner::send_all(const Stream& stream, uint32_t kind, const std::vector<T>& values) {
  constexpr size_t kInAFrame = 128;
  for (size_t first = 0; first < values.size(); first += kInAFrame) {
    frames_.add(hart_, buffer_, stream.number, kind,
                {reinterpret_cast<const char*>(&values[first]),
                 std::min(kInAFrame, values.size() - first) * sizeof(T)});
  }
}

void BufferScanner::scan(const PoolView::Read& read, bool is_last) {
  const PoolView pool(buffer_, read);
  if (unit_) unit_->scan(pool, is_last);
  for (Stream& stream : unit_ ? std::span<Stream>() : streams_) scan(pool, stream, is_last);
  if (is_last) send_description();
  if (!is_last || unit_) return;
  const auto damaged = std::ranges::count_if(pool.pages(), [&](const PoolPage& page) {
    return (page.header.state & OPSTAMP_SLOT_FLAGS) != OPSTAMP_SLOT_EDGE ||
           (page.stream() >= buffer_.streams.count && page.stream() != OPSTAMP_NO_STREAM);
  });
  if (damaged != 0) {
    frames_.write(finding_at(FindingKind::kCorruptData, track_of_hart(hart_, buffer_.level),
                             counted(damaged, "page") + " had a damaged header"));
  }
}

// In the order of their sequences, from the one that was last read.
std::vector<PoolPage> BufferScanner::unread_pages(const PoolView& pool, const Stream& stream) {
  std::vector<PoolPage> pages;
  const std::optional<uint32_t> cursor = pool.cursor_in(stream.state);
  // Unless the ring has overtaken the host, they follow that one round the ring, as far as the cursor.
  uint32_t index = pool.page_of(stream.next.offset);
  for (uint32_t left = stream.next.sequence == 0 ? 0 : buffer_.pages.count; left != 0; --left) {
    const std::optional<PoolPage> page = pool.page(std::exchange(index, (index + 1) % buffer_.pages.count));
    if (!page || (pages.empty() && page->stream() != stream.number)) break;
    if (page->stream() != stream.number) continue;
    if (page->header.sequence != stream.next.sequence + pages.size()) break;
    pages.push_back(*page);
    if (pool.holds(*page, cursor)) return pages;
  }
  std::map<uint32_t, PoolPage> by_sequence;
  for (const PoolPage& page : pool.pages()) {
    if (page.stream() == stream.number && page.header.sequence >= stream.next.sequence)
      by_sequence[page.header.sequence] = page;
  }
  pages.clear();
  for (const auto& [sequence, page] : by_sequence) pages.push_back(page);
  return pages;
}

// Returns whether the stream's last markers cannot be found.
bool BufferScanner::report_cut(const PoolView& pool, Stream& stream, std::span<const PoolPage> pages) {
  const opstamp_stream_state& state = stream.state;
  const std::optional<uint32_t> cursor = pool.cursor_in(state);
  if (pages.empty() && !cursor) return false;
  // The hart may have stood in the middle of taking a page, which then has no stream.
  const auto is_being_taken = [&](const PoolPage& page) {
    return cursor == page.first_slot() && page.stream() == OPSTAMP_NO_STREAM;
  };
  if ((pages.empty() || !pool.holds(pages.back(), cursor)) &&
      std::ranges::none_of(pool.pages(), is_being_taken)) {
    report(stream,
           pool.pages().size() < buffer_.pages.count ? FindingKind::kTruncated : FindingKind::kCorruptData,
           "its last page is damaged or missing");
    return true;
  }
  if (buffer_.cursor_is_in_tp == 0 || state.tp.address.low != 0 ||
      state.cursor.address.low - buffer_.address.low != cursor)
    return false;
  report(stream, FindingKind::kTruncated,
         "the cursor was in tp, so the markers of the last page are missing; end the op or call "
         "opstamp_stopped_at() before the dump, or keep the cursor in memory");
  return true;
}

void BufferScanner::scan(const PoolView& pool, Stream& stream, bool is_last) {
  opstamp_stream_state state = pool.state(stream.number);
  state.drained = 0;
  if (!is_last && bytes_of(state) == bytes_of(stream.state)) return;
  stream.state = state;
  const std::vector<PoolPage> pages = unread_pages(pool, stream);
  const bool is_cut = is_last && report_cut(pool, stream, pages);
  frames_.add(hart_, buffer_, stream.number, OPSTAMP_FRAME_STATE, bytes_of(state),
              is_cut ? OPSTAMP_FRAME_IS_CUT : 0);
  if (is_last && state.sums_key != 0 && !has_switches(buffer_, stream.number))
    send_all(stream, OPSTAMP_FRAME_SUMS, pool.unwritten_sums(stream.number));
  if (is_last || state.has_dropped != 0) send_summaries(pool, stream);
  const std::optional<uint32_t> cursor = pool.cursor_in(state);
  for (const PoolPage& page : pages) {
    const uint32_t sequence = page.header.sequence;
    uint32_t flags = 0;
    if (sequence != stream.next.sequence) {
      flags = OPSTAMP_FRAME_STARTS_PAGE | (page.header.turn_flags & OPSTAMP_TURN_FLAGS);
      const bool follows_gap = sequence != stream.drained + 1;
      if (follows_gap || (flags & OPSTAMP_TURN_FOLLOWS_DROP) != 0) send_summaries(pool, stream);
      if (follows_gap && &page == pages.data())
        send_all(stream, OPSTAMP_FRAME_HELD, pool.held_begins(stream.number));
      if (follows_gap && &page != pages.data()) {
        report(stream, FindingKind::kCorruptData,
               fmt::format("page {} is damaged or missing", stream.drained + 1));
        flags |= OPSTAMP_FRAME_FOLLOWS_DAMAGE;
      }
      opstamp_enter_page(&stream.next, &page.header, page.offset);
    }
    const bool has_cursor = &page == &pages.back() && cursor && pool.holds(page, cursor);
    send_page(pool, stream, page, has_cursor ? *cursor : pool.edge_of(page), flags);
  }
}

// They let an op keep its row and its time, though its records are gone.
void BufferScanner::send_summaries(const PoolView& pool, Stream& stream) {
  std::vector<opstamp_op_summary> summaries;
  const uint32_t first = std::max(stream.summarised + 1, stream.next.ops_before);
  for (uint32_t i = 0; stream.state.ops != stream.summarised && i < buffer_.summaries.count; ++i) {
    const auto op = pool.at<opstamp_op_summary>(offset_of(buffer_.summaries, i));
    if (!op) break;
    if (op->serial < first || op->stream != stream.number) continue;
    if (op->serial <= stream.state.ops && value_of(op->begin_cycle) <= value_of(op->end_cycle) &&
        value_of(op->markers_before) <= value_of(op->markers_after)) {
      summaries.push_back(*op);
    } else {
      report(stream, FindingKind::kCorruptData, "the summary of an earlier launch is damaged");
    }
  }
  for (const opstamp_op_summary& op : summaries) stream.summarised = std::max(stream.summarised, op.serial);
  send_all(stream, OPSTAMP_FRAME_SUMMARIES, summaries);
}

void BufferScanner::send_page(const PoolView& pool, Stream& stream, const PoolPage& page, uint32_t end,
                              uint32_t flags) {
  struct {
    opstamp_slots_frame place;
    std::array<opstamp_slot, OPSTAMP_BUFFER_MAX_PAGE_BYTES / kSlotBytes> slots;
  } frame;
  frame.place = stream.next;
  const uint32_t first = stream.next.offset;
  uint32_t count = pool.holds(page, first) && end > first ? (end - first) / kSlotBytes : 0;
  if (count != 0 && !pool.read(first, frame.slots.data(), size_t{count} * kSlotBytes)) count = 0;
  for (uint32_t i = 0; i < count; ++i) opstamp_pass_slot(&stream.next, frame.slots[i].word);
  stream.drained = stream.next.sequence - (stream.next.offset == pool.edge_of(page) ? 0 : 1);
  if (count == 0 && flags == 0) return;
  frames_.add(hart_, buffer_, stream.number, OPSTAMP_FRAME_SLOTS,
              bytes_of(frame).substr(0, sizeof frame.place + size_t{count} * kSlotBytes), flags);
  if (++slot_frames_ % kFramesForADescription == 0) send_description();
}

}  // namespace opstamp
