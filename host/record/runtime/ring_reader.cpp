#include "host/record/runtime/ring_reader.hpp"

#include <algorithm>
#include <cstring>

namespace opstamp {
namespace {

template <typename T>
T front_of(const PageWords& words) {
  T value{};
  std::memcpy(&value, words.data(), std::min(sizeof value, words.size() * sizeof(uint32_t)));
  return value;
}

PageWords words_of(const opstamp_gap& gap) {
  // What the gap does not use is stale memory, which has no place in a capture.
  opstamp_gap used{};
  std::memcpy(&used, &gap, offsetof(opstamp_gap, end_cycles));
  std::copy_n(gap.end_cycles, std::min(gap.ends, OPSTAMP_GAP_DEPTH), used.end_cycles);
  std::copy_n(gap.begin_cycles, std::min(gap.begins, OPSTAMP_GAP_DEPTH), used.begin_cycles);
  std::copy_n(gap.begin_sites, std::min(gap.begins, OPSTAMP_GAP_DEPTH), used.begin_sites);
  PageWords words(sizeof used / sizeof(uint32_t));
  std::memcpy(words.data(), &used, sizeof used);
  return words;
}

bool is_gap(const PageWords& words) { return !words.empty() && (words[0] & OPSTAMP_PAGE_GAP) != 0; }

}  // namespace

std::vector<RingReader::Read> RingReader::plan(const opstamp_ring& state, When when) {
  const bool is_sealed = state.head == state.sealed;
  const bool has_gap = state.gap == 1 || state.gap == 2;
  const bool overwrites = has_gap && shape_.on_full == OnFull::kOverwrite;
  const uint32_t unread = state.head - tail_;
  // Even when one launch is done the next may be running, so only the ring can say that it stands still.
  is_halted_ = when == When::kHalted;
  is_final_ = is_halted_ || (is_sealed && unread > 0);
  const bool is_readable = unread <= shape_.pages || (overwrites && unread < (1U << 31));
  is_lost_ = !is_readable && when != When::kRunning;
  head_ = is_readable && (is_final_ || !overwrites) ? state.head : tail_;
  gap_.reset();

  std::vector<Read> reads;
  if (head_ == tail_ && when != When::kHalted) return reads;
  copy_.resize(size_t{shape_.pages} * shape_.page_bytes / sizeof(uint32_t));
  const uint32_t slots = std::min(head_ - tail_ + (when == When::kHalted ? 1 : 0), shape_.pages);
  const uint32_t end = when == When::kHalted ? head_ + 1 : head_;
  for (uint32_t slot = end - slots; slot != end; ++slot) {
    const uint32_t address = address_of(slot);
    reads.push_back(
        {address,
         std::as_writable_bytes(std::span(copy_)).subspan(address - shape_.buffer, shape_.page_bytes)});
  }
  if (has_gap && is_final_ && (unread > 0 || !overwrites)) {
    reads.push_back({static_cast<uint32_t>(shape_.buffer + shape_.pages * shape_.page_bytes +
                                           (state.gap - 1) * sizeof(opstamp_gap)),
                     std::as_writable_bytes(std::span(&gap_.emplace(), 1))});
  }
  return reads;
}

// A page whose length is impossible is kept whole, for the decoder to refuse.
PageWords RingReader::page_in(uint32_t slot) const {
  const uint32_t* first = &copy_[(address_of(slot) - shape_.buffer) / sizeof(uint32_t)];
  const uint32_t bytes = *first & OPSTAMP_PAGE_BYTES_MASK;
  const bool is_possible = bytes >= sizeof(opstamp_page) && bytes <= shape_.page_bytes;
  const size_t count = (is_possible ? bytes : shape_.page_bytes) / sizeof(uint32_t);
  const PageWords words(first, first + count);
  return is_gap(words) && bytes == sizeof(opstamp_gap) ? words_of(front_of<opstamp_gap>(words)) : words;
}

void RingReader::emit(PageWords page, std::vector<PageWords>& out) {
  const auto gap = front_of<opstamp_gap>(page);
  next_sequence_ = gap.page.sequence + (is_gap(page) ? gap.pages : 1);
  out.push_back(std::move(page));
}

void RingReader::collect_with_gap(std::vector<PageWords>& out) {
  const uint32_t held_from = tail_ - held_.size();
  const uint32_t resume = gap_->slot + gap_->slots;
  if (shape_.on_full == OnFull::kOverwrite) {
    if (gap_->slot - held_from > held_.size() || head_ - resume > shape_.pages) {
      is_lost_ = true;
      tail_ = head_ - std::min(head_ - tail_, shape_.pages);
      return;
    }
    for (uint32_t slot = held_from; slot != gap_->slot; ++slot) emit(std::move(held_[slot - held_from]), out);
    held_.clear();
    tail_ = resume;
  } else {
    // If the RISC runs on, the gap may be that of the next launch, whose first page is not yet published.
    if (!is_halted_ &&
        (resume != head_ - 1 || front_of<opstamp_page>(page_in(resume)).serial != gap_->page.serial))
      return;
    // The gap may have been copied into the ring just before a halt.
    if (resume - tail_ > head_ - tail_) return;
    for (; tail_ != resume; ++tail_) emit(page_in(tail_), out);
    if (tail_ != head_ && is_gap(page_in(tail_))) return;
  }
  emit(words_of(*gap_), out);
}

void RingReader::collect_open_page(const Halt& halt, std::vector<PageWords>& out) {
  const uint32_t* first = &copy_[(address_of(head_) - shape_.buffer) / sizeof(uint32_t)];
  opstamp_page header;
  std::memcpy(&header, first, sizeof header);
  if (header.sequence != next_sequence_) return;
  if ((header.extent & OPSTAMP_PAGE_CLOSED) != 0) return emit(page_in(head_), out);
  uint32_t bytes = halt.cursor - address_of(head_);
  // If the kernel changed the cursor, the header still says which launch this is.
  const bool is_cursor_lost =
      bytes < sizeof header || bytes > shape_.page_bytes || bytes % sizeof(uint32_t) != 0;
  if (is_cursor_lost) bytes = sizeof header;
  header.extent |= bytes;
  header.close_cycle = halt.cycle;
  const size_t count = bytes / sizeof(uint32_t);
  PageWords words(first, first + count);
  std::memcpy(words.data(), &header, sizeof header);
  emit(std::move(words), out);
  if (is_cursor_lost) out.emplace_back();
}

std::vector<PageWords> RingReader::collect(const opstamp_ring& state_after, std::optional<Halt> halt) {
  std::vector<PageWords> out;
  const bool is_provisional = shape_.on_full == OnFull::kOverwrite && !is_final_;
  if (is_provisional && state_after.gap != 0) return out;
  if (gap_) collect_with_gap(out);
  if (is_lost_) {
    for (; !held_.empty(); held_.pop_front()) emit(std::move(held_.front()), out);
    out.emplace_back();
  }
  for (; tail_ != head_; ++tail_) held_.push_back(page_in(tail_));
  for (; held_.size() > (is_provisional ? shape_.pages : 0); held_.pop_front())
    emit(std::move(held_.front()), out);
  if (halt && !is_lost_) collect_open_page(*halt, out);
  return out;
}

}  // namespace opstamp
