#include "host/capture/frames/pool_view.hpp"

#include <opstamp/sections.h>

namespace opstamp {

opstamp_stream_state PoolView::state(uint32_t stream) const {
  return at<opstamp_stream_state>(offset_of(buffer.streams, stream), state_bytes_of(buffer))
      .value_or(opstamp_stream_state{});
}

std::optional<uint32_t> PoolView::cursor_in(const opstamp_stream_state& state) const {
  const bool has_tp = buffer.cursor_is_in_tp != 0 && state.tp.address.low != 0;
  for (const opstamp_pointer& pointer : {has_tp ? state.tp : state.cursor, state.parked}) {
    const uint32_t offset = pointer.address.low - buffer.address.low;
    if (offset >= buffer.pages.offset && offset < offset_of(buffer.pages, buffer.pages.count)) return offset;
  }
  return std::nullopt;
}

std::optional<PoolPage> PoolView::page(uint32_t index) const {
  PoolPage page{.offset = static_cast<uint32_t>(offset_of(buffer.pages, index))};
  const bool is_there =
      at<opstamp_slot>(edge_of(page)) && read_(page.offset, &page.header, sizeof page.header);
  return is_there ? std::optional(page) : std::nullopt;
}

const std::vector<PoolPage>& PoolView::pages() const {
  if (pages_) return *pages_;
  std::vector<PoolPage>& pages = pages_.emplace();
  for (std::optional<PoolPage> next; pages.size() < buffer.pages.count && (next = page(pages.size()));)
    pages.push_back(*next);
  return pages;
}

// The page's edge, unless a stream is writing it or taking it.
uint32_t PoolView::first_unwritten(const PoolPage& page) const {
  if (page.stream() >= buffer.streams.count) return page.first_slot();
  const std::optional<uint32_t> cursor = cursor_in(state(page.stream()));
  return cursor && holds(page, cursor) ? *cursor : edge_of(page);
}

std::vector<opstamp_held> PoolView::held_begins(uint32_t stream) const {
  std::vector<opstamp_held> begins;
  const auto slot_at = [&](uint32_t offset) { return at<opstamp_slot>(offset).value_or(opstamp_slot{}); };
  for (uint32_t number = 0; number < buffer.held.count; ++number) {
    opstamp_held held = at<opstamp_held>(offset_of(buffer.held, number)).value_or(opstamp_held{});
    // Any longer ago, and its zone's end has gone too.
    if (held.stream != stream || held.offset % kSlotBytes != 0 || page_of(held.offset) >= pages().size() ||
        static_cast<uint16_t>(pages()[page_of(held.offset)].header.state - held.uses) > 1)
      continue;
    if ((slot_at(held.offset).word & ~OPSTAMP_SLOT_STOP) == opstamp_open_hole(number))
      held.word |= OPSTAMP_SLOT_OPEN;
    begins.push_back(held);
  }
  for (const PoolPage& page : pages()) {
    if (page.header.old_stream != stream || static_cast<uint16_t>(page.header.state) < 2) continue;
    for (opstamp_held held{first_unwritten(page)}; held.offset < edge_of(page); held.offset += kSlotBytes) {
      const opstamp_slot slot = slot_at(held.offset);
      if (opstamp_is_old_begin(&page.header, &slot, marker_clock_mask(buffer), &held) != 0)
        begins.push_back(held);
    }
  }
  return begins;
}

std::vector<opstamp_unwritten_sum> PoolView::unwritten_sums(uint32_t stream) const {
  std::vector<opstamp_unwritten_sum> sums;
  for (uint64_t i = 0; i < buffer.sums.count; ++i) {
    const auto sum = at<opstamp_unwritten_sum>(offset_of(buffer.sums, stream) + i * OPSTAMP_SUM_BYTES);
    if (sum && sum->count != 0) sums.push_back(*sum);
  }
  return sums;
}

}  // namespace opstamp
