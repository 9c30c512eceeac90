// Makes frames of what is new in a standalone buffer that the stamp unit fills.
#pragma once

#include "host/capture/frames/frame_recorder.hpp"
#include "host/capture/frames/pool_view.hpp"
#include "host/capture/unit/ring_places.hpp"

namespace opstamp {

// The words that such a buffer still holds.
class UnitView {
 public:
  explicit UnitView(const PoolView& pool);

  // Nothing if it is missing or impossible.
  std::optional<uint32_t> head() const { return head_; }
  // The last `count` before the head, or nothing if the memory lacks some.
  std::optional<std::vector<uint32_t>> last_words(uint32_t count) const;
  // It grows as the unit writes.
  std::pair<uint64_t, uint64_t> progress() const;
  // Whether the words that both hold are the same; nothing if there are none.
  std::optional<bool> agrees_with(const UnitView& other) const;

 private:
  const PoolView& pool_;
  unit::RingPlaces ring_;
  std::optional<uint32_t> head_;
};

class UnitScanner {
 public:
  UnitScanner(FrameRecorder& frames, uint32_t hart, const opstamp_buffer& description)
      : frames_(frames), hart_(hart), ring_(description.pages.count) {}

  void scan(const PoolView& pool, bool is_last);
  uint32_t tail(uint32_t on_full) const { return ring_.tail(on_full); }

 private:
  void send(const PoolView& pool, uint32_t kind, std::string_view payload, uint32_t flags = 0);

  FrameRecorder& frames_;
  uint32_t hart_;
  unit::RingPlaces ring_;
  uint32_t words_needing_table_ = 0;  // since a skip, a reader may not yet have met a sync
  bool has_sent_interrupts_ = false;
};

}  // namespace opstamp
