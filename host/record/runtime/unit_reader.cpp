#include "host/record/runtime/unit_reader.hpp"

#include <utility>

#include "host/capture/unit/ring_places.hpp"
#include "host/record/runtime/unit_pager.hpp"

namespace opstamp {

struct UnitReader::Parts {
  RingShape shape;
  unit::RingPlaces ring{static_cast<uint32_t>(shape.pages * shape.page_bytes / sizeof(uint32_t))};
  UnitPager pager{};
  unit::Decoder decoder{pager};
  bool is_overtaken = false;  // the head's count of laps wraps, so the head alone cannot say

  // The plan in progress:
  std::optional<uint32_t> head{};
  std::vector<uint32_t> words{};
};

UnitReader::UnitReader(const RingShape& shape) : parts_(new Parts{shape}) {}
UnitReader::UnitReader(UnitReader&& other) noexcept = default;
UnitReader::~UnitReader() = default;

uint32_t UnitReader::tail() const { return parts_->ring.tail(static_cast<uint32_t>(parts_->shape.on_full)); }

std::vector<RingReader::Read> UnitReader::plan(const opstamp_ring& state, RingReader::When when) {
  Parts& own = *parts_;
  const uint32_t unread = own.ring.unread(state.head);
  own.head.reset();
  if (!own.ring.is_possible(state.head) ||
      (own.shape.on_full != OnFull::kOverwrite && unread > own.ring.words())) {
    // The unit puts it right with its next record.
    if (when != RingReader::When::kRunning) own.decoder.note_damage();
    return {};
  }
  // Once the ring has overtaken the host, the rest waits until it stands still, so that there is only one
  // gap.
  const bool skips = own.is_overtaken = own.is_overtaken || own.ring.readable(state.head) < unread;
  if (skips ? when == RingReader::When::kRunning : unread == 0 && when != RingReader::When::kHalted)
    return {};
  own.head = state.head;
  own.words.resize(skips ? own.ring.intact(state.head) : unread);
  std::vector<RingReader::Read> reads;
  own.ring.each_part(state.head, own.words, [&](size_t index, std::span<uint32_t> part) {
    reads.push_back(
        {static_cast<uint32_t>(own.shape.buffer + sizeof(opstamp_unit_table) + index * sizeof(uint32_t)),
         std::as_writable_bytes(part)});
  });
  if (skips || own.decoder.is_lost() || (state.head & OPSTAMP_UNIT_HEAD_HAS_LOST) != 0)
    reads.push_back({own.shape.buffer, std::as_writable_bytes(std::span(&own.decoder.table(), 1))});
  return reads;
}

std::vector<PageWords> UnitReader::collect(const opstamp_ring& state_after,
                                           std::optional<RingReader::Halt> halt) {
  Parts& own = *parts_;
  if (const std::optional<uint32_t> head = std::exchange(own.head, std::nullopt)) {
    // The unit may have reached the oldest of them while they were being read.
    if (own.shape.on_full != OnFull::kOverwrite ||
        own.words.size() + own.ring.distance(*head, state_after.head) <= own.ring.intact(state_after.head)) {
      if (std::exchange(own.is_overtaken, false)) own.decoder.skip();
      own.decoder.add(own.words);
      own.ring.advance_to(*head);
    }
  }
  if (halt) {
    own.decoder.finish();
    own.pager.halt(halt->cycle);
  }
  return std::exchange(own.pager.pages, {});
}

}  // namespace opstamp
