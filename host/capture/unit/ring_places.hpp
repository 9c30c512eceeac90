// The host's place in the stamp unit's ring. It says which words are new and still there, and does no I/O.
#pragma once

#include <opstamp/unit_format.h>

#include <algorithm>
#include <cstdint>
#include <span>

namespace opstamp::unit {

class RingPlaces {
 public:
  explicit RingPlaces(uint32_t words) : words_(words) {}

  uint32_t words() const { return words_; }
  bool is_possible(uint32_t head) const { return (head & OPSTAMP_UNIT_INDEX_MASK) < words_; }

  uint32_t distance(uint32_t from, uint32_t to) const { return opstamp_unit_distance(from, to, words_); }
  uint32_t unread(uint32_t head) const { return distance(tail_, head); }
  // How many words before the head nothing has written over.
  uint32_t intact(uint32_t head) const {
    return words_ - ((head & OPSTAMP_UNIT_HEAD_IS_BUSY) != 0 ? OPSTAMP_UNIT_LEAD_WORDS : 0);
  }
  uint32_t readable(uint32_t head) const { return std::min(unread(head), intact(head)); }

  // Calls read(index, part) for the one or two parts of `into`, which is to end at the head.
  void each_part(uint32_t head, std::span<uint32_t> into, auto read) const {
    const size_t newer = std::min<size_t>(into.size(), head & OPSTAMP_UNIT_INDEX_MASK);
    if (const size_t older = into.size() - newer; older != 0) read(words_ - older, into.first(older));
    if (newer != 0) read((head & OPSTAMP_UNIT_INDEX_MASK) - newer, into.last(newer));
  }

  void advance_to(uint32_t head) { tail_ = head & OPSTAMP_UNIT_PLACE_MASK; }
  // As the unit reads it, with an OPSTAMP_ON_FULL_*.
  uint32_t tail(uint32_t on_full) const { return on_full << OPSTAMP_UNIT_TAIL_ON_FULL_SHIFT | tail_; }

 private:
  uint32_t words_;
  uint32_t tail_ = 0;
};

}  // namespace opstamp::unit
