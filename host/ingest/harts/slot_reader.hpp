// One stream's frames of slots, to records. It finds where records are missing, and gives each end its begin.
#pragma once

#include "host/ingest/harts/record_source.hpp"
#include "host/ingest/harts/site_names.hpp"

namespace opstamp::harts {

class SlotReader final : public RecordSource {
 public:
  // `buffer`, `sites` and `findings` must outlast it.
  SlotReader(const RiscAddress& where, const opstamp_buffer& buffer, uint32_t stream, SiteNames& sites,
             Findings& findings);

  void add(const Frame& frame) override;
  void expect_lost_frames() override { may_lack_frames_ = true; }
  void end_round(opstamp_stream_state& state, bool is_exact, bool is_last) override;

  uint64_t last_cycle() const override { return last_cycle_; }
  bool may_lack_frames() const override { return may_lack_frames_; }
  bool is_in_doubt() const override { return has_intruder_ || has_stray_end_; }
  bool awaits_end(uint64_t tag) const override;
  uint64_t most_unfinished() const override { return 1; }

 private:
  struct Begin {
    uint16_t place = 0;  // the low bits of its address, which its end repeats
    uint32_t site = 0;
    uint32_t clock = 0;
    uint64_t tag = 0;
  };

  void add_held(std::string_view payload);
  void add_slots(const Frame& frame);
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
