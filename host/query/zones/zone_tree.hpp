// Zones by the path of zones around them, with their statistics.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "host/base/sites.hpp"
#include "host/query/zones/histogram.hpp"

namespace opstamp {

// In cycles. Whatever is absent is unknown.
struct ZoneFigures {
  std::optional<uint64_t> count, total, self, min, median, p99, max;
  bool is_exact = true;  // of the median and p99
  std::optional<uint64_t>
      running;  // of the raw total, while its track was neither switched out nor interrupted
};

// A sum zone's passes, of which the device keeps only this.
struct PassTotals {
  uint64_t cycles = 0;
  std::optional<uint64_t> count = 0;
  std::optional<uint64_t> corrected_cycles = 0;
  uint64_t min_cycles = UINT64_MAX;
  uint64_t max_cycles = 0;
};

struct ZoneNode {
  size_t parent = 0;
  size_t depth = 0;  // the root's is 0
  SiteId site{};
  bool is_sum = false;

  Histogram raw;
  Histogram corrected;  // of those whose overhead is known
  uint64_t self_cycles = 0;
  std::optional<uint64_t> corrected_self_cycles = 0;
  uint64_t untimed = 0;  // that never ended, or whose times cannot be trusted
  PassTotals passes;
  std::optional<uint64_t> away_cycles = 0;  // while its track was switched out or interrupted
  std::map<std::string, uint64_t> waits;    // the cycles of its self time that it waited, by the wait's name
  bool has_unplaced_waits = false;          // its kernel has sums of waits, which may lie in any zone

  // Of its raw self time. A zone that marks a wait has nothing else.
  std::optional<uint64_t> waiting_cycles(const SiteTable& sites) const;
  void add(const ZoneNode& other);
  ZoneFigures figures(bool is_corrected) const;
};

class ZoneTree {
 public:
  static constexpr size_t kRoot = 0;  // not a zone

  // Recursion can give every zone a path of its own. Past this many, a new path is cut to its last zone,
  // which is set directly under the kernel's.
  static constexpr size_t kMaxPaths = 32768;
  // Only a log that has lost its ends goes deeper. Its zones are then set side by side.
  static constexpr size_t kMaxDepth = 512;

  // Adds it if need be.
  size_t child(size_t parent, SiteId site, bool is_sum = false) {
    const uint64_t key = uint64_t{parent} << 33 | index_of(site) << 1 | static_cast<uint64_t>(is_sum);
    Recent& recent = recent_[(parent * 7 + index_of(site)) % recent_.size()];
    if (recent.key != key) recent = {key, find_or_add(parent, site, is_sum)};
    return recent.node;
  }
  bool is_flattened() const { return is_flattened_; }
  void add(const ZoneTree& other);

  // A parent comes before its children.
  size_t size() const { return nodes_.size(); }
  ZoneNode& operator[](size_t node) { return nodes_[node]; }
  const ZoneNode& operator[](size_t node) const { return nodes_[node]; }

  // All but the root, depth first. Among siblings the longest is first, and sum zones are last.
  std::vector<size_t> in_order() const;

 private:
  struct Recent {
    uint64_t key = UINT64_MAX;
    size_t node = 0;
  };

  size_t find_or_add(size_t parent, SiteId site, bool is_sum);

  std::array<Recent, 32> recent_;
  bool is_flattened_ = false;
  std::vector<ZoneNode> nodes_{1};
  std::map<std::tuple<size_t, SiteId, bool>, size_t> children_;
};

}  // namespace opstamp
