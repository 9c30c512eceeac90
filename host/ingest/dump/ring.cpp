#include "host/ingest/dump/ring.hpp"

#include <fmt/core.h>

#include <cstring>
#include <map>
#include <utility>

#include "host/base/text.hpp"

namespace opstamp::dump {
namespace {

constexpr uint32_t kEnded = OPSTAMP_PAGE_LAST | OPSTAMP_PAGE_CLOSED;

template <typename T>
PageWords words_of(const T& value) {
  PageWords words(sizeof value / sizeof(uint32_t));
  std::memcpy(words.data(), &value, sizeof value);
  return words;
}

opstamp_gap gap_of(const opstamp_summary& summary) {
  return {.page = {.extent = OPSTAMP_PAGE_FIRST | OPSTAMP_PAGE_GAP | kEnded | sizeof(opstamp_gap),
                   .op_id = summary.op_id,
                   .serial = summary.serial,
                   .open_cycle = summary.open_cycle,
                   .close_cycle = summary.close_cycle,
                   .image = 1},
          .pages = summary.pages,
          .flags = summary.flags,
          .markers = summary.markers,
          .record_bytes = summary.markers * sizeof(uint32_t),
          .kernel_begin_cycle = summary.kernel_begin_cycle,
          .kernel_end_cycle = summary.kernel_end_cycle};
}

// A page that was still open has no closing time, so its last record's stands in.
uint64_t last_cycle_in(const PageWords& page, uint64_t cycle) {
  each_record(page, [&](size_t index) {
    const size_t words = opstamp_record_words(page[index]);
    const uint32_t low = words == 1 ? page[index] >> 1 : page[index + 1];
    cycle = words == 3 ? uint64_t{page[index + 2]} << 32 | low : cycle + ((low - cycle) & OPSTAMP_CLOCK_MASK);
  });
  return cycle;
}

class RingWalker {
 public:
  RingWalker(std::string_view bytes, Buffer& buffer, std::vector<Finding>& findings)
      : bytes_(bytes), buffer_(buffer), header_(buffer.header), findings_(findings) {}

  void walk() {
    uint32_t slot = 0;
    if (header_.ring.gap != 0) {
      const opstamp_gap& gap = header_.gaps[header_.ring.gap - 1];
      add_summaries(gap.page.serial);
      add_gap(gap);
      slot = gap.slot + gap.slots;
    }
    const uint32_t head = header_.ring.head;
    if (head - slot > header_.pages) {
      report(FindingKind::kCorruptData, "the ring's state was overwritten, so its pages were skipped");
      return;
    }
    const bool has_open_page = head - slot < header_.pages && header_.state != OPSTAMP_DUMP_IDLE;
    for (; slot != head; ++slot) add_page(slot, false);
    if (has_open_page) add_page(head, true);
    if (missing_pages_ > 0) {
      report(FindingKind::kTruncated,
             fmt::format("the dump ends inside this buffer, and lacks {}", counted(missing_pages_, "page")));
    }
  }

 private:
  template <typename T>
  std::optional<T> read(uint64_t offset) const {
    if (offset > bytes_.size() || bytes_.size() - offset < sizeof(T)) return std::nullopt;
    T value;
    std::memcpy(&value, &bytes_[offset], sizeof value);
    return value;
  }

  Finding& report(FindingKind kind, std::string_view text) {
    return findings_.emplace_back(finding_at(kind, buffer_.where, text));
  }

  void add(opstamp_page header, PageWords words, uint32_t pages) {
    header.sequence = std::exchange(next_sequence_, next_sequence_ + pages);
    // Making room here is no wait for a host.
    header.extent &= ~OPSTAMP_PAGE_STALLED;
    std::memcpy(words.data(), &header, sizeof header);
    std::vector<Run>& runs = buffer_.runs;
    if (runs.empty() || runs.back().first.serial != header.serial) runs.push_back({header});
    runs.back().last_cycle = header.close_cycle;
    runs.back().is_open = (header.extent & OPSTAMP_PAGE_LAST) == 0 && header_.state != OPSTAMP_DUMP_IDLE;
    runs.back().pages.push_back(std::move(words));
    if (runs.size() > 1) runs[runs.size() - 2].is_open = false;
  }

  void add_gap(const opstamp_gap& gap) { add(gap.page, words_of(gap), gap.pages); }

  // The decoder numbers pages as it goes, and so does this.
  void add_unreadable() {
    if (buffer_.runs.empty()) {
      report(FindingKind::kCorruptData, "the oldest page is damaged or missing, and was skipped");
      return;
    }
    buffer_.runs.back().pages.emplace_back();
    ++next_sequence_;
  }

  void add_summaries(uint32_t gap_serial) {
    std::map<uint32_t, opstamp_summary> summaries;
    for (uint64_t i = 0; i < header_.summaries; ++i) {
      const auto summary = read<opstamp_summary>(header_.summaries_offset + i * sizeof(opstamp_summary));
      if (!summary) break;
      if (summary->serial != 0 && summary->serial < gap_serial) summaries[summary->serial] = *summary;
    }
    for (const auto& [serial, summary] : summaries) add_gap(gap_of(summary));
    const uint32_t forgotten = (summaries.empty() ? gap_serial : summaries.begin()->first) - 1;
    if (summaries.size() + forgotten + 1 != gap_serial || (summaries.empty() && forgotten != 0)) {
      report(FindingKind::kCorruptData,
             "some of the summaries of its earlier launches are damaged or missing");
    } else if (forgotten != 0) {
      const uint64_t markers = summaries.begin()->second.markers_before;
      report(FindingKind::kMarkersDropped,
             fmt::format("the buffer no longer holds the first {}, with {}; give it more room",
                         counted(forgotten, "launch"), counted(markers, "marker")))
          .count = markers;
    }
  }

  // They are written only at a launch's end, so an open launch's are still in their slots.
  void append_sums(PageWords& words, uint64_t cycle) const {
    for (uint64_t i = 0; i < header_.sums; ++i) {
      const auto slot =
          read<std::array<uint32_t, kSumBytes / sizeof(uint32_t)>>(header_.sums_offset + i * kSumBytes);
      if (!slot) return;
      const auto [low, high, count, least, most, site, unused_0, unused_1] = *slot;
      if (count == 0) continue;
      const PageWords total = words_of(
          opstamp_total{OPSTAMP_TOTAL, static_cast<uint32_t>(cycle), site, count, low, high, least, most});
      words.insert(words.end(), total.begin(), total.end());
    }
  }

  void add_open_page(opstamp_page header, PageWords words, uint64_t offset) {
    const uint32_t bytes = header_.place[0] - static_cast<uint32_t>(header_.address + offset);
    const bool has_cursor = bytes >= sizeof header && bytes <= OPSTAMP_DUMP_PAGE_BYTES && bytes % 4 == 0;
    words.resize(has_cursor ? bytes / sizeof(uint32_t) : kHeaderWords);
    header.close_cycle = last_cycle_in(words, header.open_cycle);
    if (header_.state != OPSTAMP_DUMP_ENDING) append_sums(words, header.close_cycle);
    header.extent |= words.size() * sizeof(uint32_t) | (header_.state == OPSTAMP_DUMP_RESTING ? kEnded : 0);
    add(header, std::move(words), 1);
    if (has_cursor) return;
    report(FindingKind::kTruncated,
           "the cursor was in tp, or was overwritten, so the markers of the last page are missing; call "
           "opstamp_stopped_at() before the dump, or keep the cursor in memory");
  }

  void add_page(uint32_t slot, bool is_head) {
    const uint64_t offset = header_.pages_offset + uint64_t{slot % header_.pages} * OPSTAMP_DUMP_PAGE_BYTES;
    const auto page = read<std::array<uint32_t, OPSTAMP_DUMP_PAGE_BYTES / sizeof(uint32_t)>>(offset);
    if (!page) {
      if (missing_pages_++ == 0 && !buffer_.runs.empty()) add_unreadable();
      return;
    }
    const opstamp_page header = *read<opstamp_page>(offset);
    const uint32_t bytes = header.extent & OPSTAMP_PAGE_BYTES_MASK;
    const bool is_closed = (header.extent & OPSTAMP_PAGE_CLOSED) != 0;
    // The hart stood between two pages.
    if (is_head && header.sequence != slot + 1) return;
    if (is_head && !is_closed && bytes == 0)
      return add_open_page(header, {page->begin(), page->end()}, offset);
    if (header.sequence != slot + 1 || !is_closed || bytes < sizeof header || bytes > sizeof *page)
      return add_unreadable();
    add(header, {page->begin(), page->begin() + bytes / sizeof(uint32_t)}, 1);
  }

  std::string_view bytes_;
  Buffer& buffer_;
  const opstamp_dump& header_;
  std::vector<Finding>& findings_;
  uint32_t next_sequence_ = 1;
  uint64_t missing_pages_ = 0;
};

}  // namespace

void read_ring(std::string_view bytes, Buffer& buffer, std::vector<Finding>& findings) {
  RingWalker(bytes, buffer, findings).walk();
}

}  // namespace opstamp::dump
