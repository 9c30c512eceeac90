// One row of the report: what the ops CSV says, and what is worked out from that.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "host/query/report/core_balance.hpp"

namespace opstamp::report {

using Number = std::optional<double>;
using Count = std::optional<uint64_t>;

struct Operand {
  std::optional<std::array<double, 4>> shape;  // padded W, Z, Y and X
  std::string type;
  std::string memory;
};

// What a chip can do at best. Anything unknown is left out, and so are the shares of it.
struct Peaks {
  std::string name;
  bool is_ours = false;
  Number clock_mhz;
  Number workers;
  Number dram_gb_per_s;
  std::array<Number, 4> core_tflops;  // by kFidelities
};
inline constexpr std::array<std::string_view, 4> kFidelities{"HiFi4", "HiFi3", "HiFi2", "LoFi"};

struct DeviceSpread {
  size_t devices = 0;
  uint64_t fastest = 0;
  uint64_t slowest = 0;
  double fastest_ns = 0;
  double slowest_ns = 0;
};

struct Op {
  enum class Type : uint8_t { kDevice, kHost, kSignpost };

  uint64_t id = 0;  // its row in a spreadsheet
  size_t file = 0;
  Type type = Type::kDevice;
  std::string name;
  Count call_count;
  uint64_t launch = 0;  // the part of call_count that an op's devices share, or 0
  std::string replay;
  Count device;
  Count cores;
  Number host_start_ns;
  Number host_ns;
  Number time_ns;
  Number gap_ns;
  Number core_max_ns;
  Number core_mean_ns;
  std::string attributes;
  std::string fidelity;
  Operand input0;
  Operand input1;
  Operand output;
  Number operations;
  Number dram_bytes;
  std::string findings;
  std::optional<CoreBalance> balance;

  std::optional<DeviceSpread> spread;  // if it was merged from several devices

  std::string label;
  std::string bound;
  Number total_percent;  // of time and gaps
  Number time_percent;
  Number dram_gb_per_s;
  Number dram_percent;
  Number tflops;
  Number flops_percent;
  bool is_matmul = false;
  bool is_dram_sharded = false;
  Count inner_block;
  Count subblock_height;
  Count subblock_width;
  std::vector<std::string> advice;
};

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline bool is_op(const Op& op) { return op.type != Op::Type::kSignpost; }

inline Number in_us(const Number& ns) { return ns ? Number(*ns / 1000) : std::nullopt; }

inline Number percent_of(const Number& part, const Number& whole) {
  return part && whole && *whole > 0 ? Number(100 * *part / *whole) : std::nullopt;
}

}  // namespace opstamp::report
