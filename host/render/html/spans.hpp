// A row of the page's timeline, packed. web/report/spans.js unpacks it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opstamp::page {

enum SpanFlag : uint32_t { kStall = 1, kOpen = 2, kUntrusted = 4, kLoss = 8, kDamage = 16 };

// One zone or marker, or several that were merged. The ids are one more than the real ones, and 0 if mixed.
struct Span {
  uint64_t begin_cycle = 0;
  uint64_t end_cycle = 0;
  uint64_t site = 0;
  uint64_t op = 0;
  uint64_t count = 1;
  uint32_t flags = 0;
  std::optional<uint64_t> value;
};

// Varints for each span: site << 3 | parts, the gap before it and its length; then, by `parts`, a new op (1),
// flags and count (2), and a value's low and high words (4).
class SpanRow {
 public:
  // Spans come in time order, without overlap. Neighbours that fit in less than `grain_cycles` become one.
  void add(const Span& span, uint64_t grain_cycles) {
    if (span.end_cycle - held_.begin_cycle < grain_cycles && size_ != 0) return merge(span);
    if (size_++ == 0) {
      first_cycle_ = packed_end_cycle_ = span.begin_cycle;
    } else {
      pack();
    }
    held_ = span;
  }
  void coarsen(uint64_t grain_cycles);
  // Nothing may be added afterwards.
  std::string finish();

  uint64_t first_cycle() const { return first_cycle_; }
  size_t size() const { return size_; }
  size_t bytes() const { return packed_.size(); }

 private:
  void merge(const Span& span);
  void pack();

  std::string packed_;
  Span held_;  // the last, which may yet grow
  size_t size_ = 0;
  uint64_t first_cycle_ = 0;
  uint64_t packed_end_cycle_ = 0;
  uint64_t packed_op_ = 0;
};

struct Lane {
  std::vector<SpanRow> zones;  // by depth
  SpanRow points;              // events, data markers and totals
  SpanRow marks;               // launches with loss or damage
};

}  // namespace opstamp::page
