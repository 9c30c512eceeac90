// Gathers one RISC's pages into batches for the capture, each with a note of the zones open at its start.
#pragma once

#include <optional>
#include <vector>

#include "host/base/run.hpp"

namespace opstamp {

class PageBatcher {
 public:
  explicit PageBatcher(const RiscAddress& where) : batch_{where} {}

  void add(PageWords page);
  // A damaged byte costs a whole batch, so they are kept small.
  bool is_full() const { return bytes_ >= kBatchBytes; }
  std::optional<PageBatch> take();

 private:
  static constexpr size_t kBatchBytes = 16 << 10;
  static constexpr size_t kNotedZones = 64;

  void track(const PageWords& page);
  void push(uint64_t position);

  PageBatch batch_;
  size_t bytes_ = 0;
  uint32_t depth_ = 0;
  std::array<uint64_t, kNotedZones> open_zones_{};
};

}  // namespace opstamp
