#include "host/record/runtime/unit_reader.hpp"

#include <algorithm>
#include <utility>

#include "host/capture/unit/ring_places.hpp"
#include "host/record/runtime/unit_pager.hpp"

namespace opstamp {

struct UnitReader::Parts {
  RingShape shape;
  unit::RingPlaces ring{static_cast<uint32_t>(shape.pages * shape.page_bytes / sizeof(uint32_t))};
  UnitPager pager{};
  unit::Decoder decoder{pager};
  bool was_overtaken = false;

  // The plan in progress:
  std::optional<uint32_t> head{};
  std::vector<uint32_t> words{};
  bool has_table = false;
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
  if (unread == 0 && when != RingReader::When::kHalted) return {};
  own.head = state.head;
  own.words.resize(own.ring.readable(state.head));
  std::vector<RingReader::Read> reads;
  own.ring.each_part(state.head, own.words, [&](size_t index, std::span<uint32_t> part) {
    reads.push_back(
        {static_cast<uint32_t>(own.shape.buffer + sizeof(opstamp_unit_table) + index * sizeof(uint32_t)),
         std::as_writable_bytes(part)});
  });
  own.has_table = own.words.size() < unread || own.was_overtaken || own.decoder.is_lost() ||
                  (state.head & OPSTAMP_UNIT_HEAD_HAS_LOST) != 0;
  if (own.has_table)
    reads.push_back({own.shape.buffer, std::as_writable_bytes(std::span(&own.decoder.table(), 1))});
  return reads;
}

std::vector<PageWords> UnitReader::collect(const opstamp_ring& state_after,
                                           std::optional<RingReader::Halt> halt) {
  Parts& own = *parts_;
  if (const std::optional<uint32_t> head = std::exchange(own.head, std::nullopt)) {
    // Under "overwrite", the unit may have reached the oldest of them while they were being read.
    const uint32_t since =
        own.shape.on_full == OnFull::kOverwrite ? own.ring.distance(*head, state_after.head) : 0;
    const uint32_t intact =
        own.ring.intact(own.shape.on_full == OnFull::kOverwrite ? state_after.head : *head);
    const size_t count = std::min<size_t>(own.words.size(), intact - std::min(intact, since));
    const bool skips = count < own.ring.unread(*head);
    own.was_overtaken = skips && !own.has_table;
    if (!own.was_overtaken) {
      if (skips) own.decoder.skip();
      own.decoder.add(std::span(own.words).last(count));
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
