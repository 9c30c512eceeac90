// A hart's frames from the stamp unit, to records. It numbers the ops, and gives each end its begin.
#pragma once

#include "host/capture/unit/decoder.hpp"
#include "host/ingest/harts/record_source.hpp"
#include "host/ingest/harts/site_names.hpp"

namespace opstamp::harts {

class UnitReader final : public RecordSource, private unit::Listener {
 public:
  // `sites` and `findings` must outlast it.
  UnitReader(const RiscAddress& where, SiteNames& sites, Findings& findings)
      : where_(where), sites_(sites), findings_(findings) {}

  void add(const Frame& frame) override;
  void expect_lost_frames() override { may_lack_frames_ = true; }
  void end_round(opstamp_stream_state& state, bool is_exact, bool is_last) override;

  uint64_t last_cycle() const override { return last_cycle_; }
  bool may_lack_frames() const override { return may_lack_frames_; }
  bool is_in_doubt() const override { return false; }
  bool awaits_end(uint64_t tag) const override;
  uint64_t most_unfinished() const override { return is_in_op_ ? OPSTAMP_UNIT_LEAD_WORDS : 1; }

 private:
  // How a zone began: by a scope, by OPSTAMP_BEGIN, or just after loss, which leaves that open.
  enum class Origin : uint8_t { kScope, kNamed, kEither };
  struct Begin {
    std::optional<unit::Record> record;
    Origin origin = Origin::kEither;
  };
  struct Name {
    uint32_t site = 0;
    size_t depth = 0;
  };

  void on_record(const unit::Record& record) override;
  void on_gap(const unit::Gap& gap) override;
  void on_damage() override;

  void add_marker(const unit::Record& marker);
  void end_zone(LogRecord& record, std::optional<uint32_t> name, bool is_either);
  void add_note(const unit::Record& note);
  void add_total(const unit::Total& total, const unit::Record& note);
  void begin_op(uint64_t number, const unit::Record& note);
  void end_op(const unit::Record& note);
  void release_op_end();
  void add_gap(uint64_t unit_index, uint64_t cycle);
  uint64_t edges_after(const unit::Gap& gap) const;
  uint64_t index_of(uint64_t unit_index) const { return unit_index + totals_ - strays_; }

  RiscAddress where_;
  SiteNames& sites_;
  Findings& findings_;
  unit::Decoder decoder_{*this};
  unit::TotalReader total_;
  std::vector<Begin> open_;
  std::vector<Name> names_;             // of markers that are about to come
  std::optional<unit::Record> op_end_;  // it waits for its totals
  uint64_t op_totals_ = 0;              // that have come
  std::optional<uint64_t> stall_cycle_;
  uint64_t ops_ = 0;
  uint64_t totals_ = 0;
  uint64_t strays_ = 0;
  uint64_t last_cycle_ = 0;
  bool is_in_op_ = false;
  bool follows_gap_ = false;
  bool has_bridged_zones_ = false;  // some of this op's zones were open across lost markers
  bool may_lack_frames_ = false;
  bool has_reported_damage_ = false;
};

}  // namespace opstamp::harts
