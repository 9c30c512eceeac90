// One stream's frames of slots, to records. It finds where records are missing, and gives each end its begin.
#pragma once

#include "host/ingest/harts/log_record.hpp"
#include "host/ingest/harts/site_names.hpp"

namespace opstamp::harts {

class SlotReader {
 public:
  // `buffer`, `sites` and `findings` must outlast it.
  SlotReader(const RiscAddress& where, const opstamp_buffer& buffer, uint32_t stream, SiteNames& sites,
             Findings& findings);

  void add_held(std::string_view payload);
  void add_slots(const Frame& frame);
  // Frames of the hart's are missing, and may have been this stream's.
  void expect_lost_frames() { may_lack_frames_ = true; }
  // For a state that was read at the same moment as the last slots.
  void check_count(const opstamp_stream_state& state);
  void note_intruder() { has_intruder_ = true; }

  // Where the next slot lies, with the stream's counts until there.
  const opstamp_slots_frame& next() const { return next_; }
  // The latest full time in any record so far.
  uint64_t last_cycle() const { return last_cycle_; }
  bool may_lack_frames() const { return may_lack_frames_; }
  // Markers were written over one another.
  bool is_in_doubt() const { return has_intruder_ || has_stray_end_; }
  // Whether an end may yet come for the zone.
  bool awaits_end(uint64_t tag) const;

  // The caller takes them from here.
  std::vector<LogRecord> records;

 private:
  struct Begin {
    uint16_t place = 0;  // the low bits of its address, which its end repeats
    uint32_t site = 0;
    uint32_t clock = 0;
    uint64_t tag = 0;
  };

  void enter(const opstamp_slots_frame& place, uint32_t flags);
  void add_gap(const opstamp_slots_frame& place, bool is_damage);
  bool may_be_reused(uint16_t place, const opstamp_slots_frame& until) const;
  void note_damage(std::string_view text);
  void add_marker(std::span<const opstamp_slot> slots);
  void add_control(std::span<const opstamp_slot> slots);
  uint64_t add_begin(uint16_t place, uint32_t site, uint32_t clock);
  uint64_t take_begin(auto is_its_begin);
  uint16_t place_of(uint64_t offset) const { return buffer_.address.low + offset; }

  RiscAddress where_;
  const opstamp_buffer& buffer_;
  SiteNames& sites_;
  Findings& findings_;
  uint16_t scratch_place_;  // of a begin that was not recorded
  opstamp_slots_frame next_{};
  std::vector<opstamp_held> held_;
  std::vector<Begin> begins_;  // that have no end yet
  uint64_t tags_ = 0;
  uint64_t last_cycle_ = 0;
  bool may_lack_frames_ = false;
  bool has_gaps_ = false;
  bool has_intruder_ = false;
  bool has_stray_end_ = false;
  bool is_damaged_ = false;
};

}  // namespace opstamp::harts
