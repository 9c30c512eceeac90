// The numbers that a report works with, any of which may be unknown.
#pragma once

#include <array>
#include <optional>
#include <string>

#include "host/base/text.hpp"

namespace opstamp::report {

using Number = std::optional<double>;
using Count = std::optional<uint64_t>;

// What a chip can do at best. Anything unknown is left out, and so are the shares of it.
struct Peaks {
  std::string name;
  bool is_ours = false;
  Number clock_mhz;
  Number workers;
  Number dram_gb_per_s;
  std::array<Number, 4> core_tflops;  // by kFidelities
  uint64_t dram_sharded_cores = 12;   // that do the work of a DRAM-sharded matmul
};
inline constexpr std::array<std::string_view, 4> kFidelities{"HiFi4", "HiFi3", "HiFi2", "LoFi"};

struct DeviceSpread {
  size_t devices = 0;
  uint64_t fastest = 0;
  uint64_t slowest = 0;
  double fastest_ns = 0;
  double slowest_ns = 0;
};

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline Number in_us(const Number& ns) { return ns ? Number(*ns / 1000) : std::nullopt; }

inline Number percent_of(const Number& part, const Number& whole) {
  return part && whole && *whole > 0 ? Number(100 * *part / *whole) : std::nullopt;
}

using opstamp::fixed_text;
inline std::string us_text(const Number& ns) { return fixed_text(in_us(ns)); }

}  // namespace opstamp::report
