// Writes the records of the tile's stamp unit as the ring pages that software markers would have left, so
// that a capture of either kind is read by one decoder.
#pragma once

#include <optional>
#include <vector>

#include "host/base/run.hpp"
#include "host/capture/unit/decoder.hpp"

namespace opstamp {

class UnitPager final : public unit::Listener {
 public:
  void on_record(const unit::Record& record) override;
  void on_gap(const unit::Gap& gap) override;
  void on_damage() override;
  // Ends the open page, if a launch was running.
  void halt(uint64_t cycle);

  // The caller takes them from here.
  std::vector<PageWords> pages;

 private:
  bool is_in_launch() const { return !page_.empty(); }
  bool add_id(const unit::Record& note);
  void add_note(const unit::Record& note);
  void open(uint32_t flags, uint64_t cycle);
  void close(uint32_t flags, uint64_t cycle);
  void add_anchor(uint32_t kind, uint64_t cycle);
  void add(uint64_t cycle, std::initializer_list<uint32_t> words);
  void add_gap(opstamp_gap gap, uint64_t close_cycle);

  opstamp_page header_{};  // of the open page
  opstamp_page next_launch_{};
  PageWords page_;
  uint64_t anchor_cycle_ = 0;  // the page's last full time
  uint64_t last_cycle_ = 0;
  std::optional<uint64_t> stall_cycle_;
  unit::TotalReader total_;
  uint64_t totals_ = 0;  // of this launch
};

}  // namespace opstamp
