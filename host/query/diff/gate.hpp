// The limits that a comparison is held to.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace opstamp {

enum class GateKind : uint8_t { kEach, kMedian, kTotal };
inline constexpr std::array<std::string_view, 3> kGateKindNames{"each", "median", "total"};

// Limits for the ops or zones of one name.
struct Budget {
  enum Figure : uint8_t { kMax, kMedian, kMean, kTotal };
  static constexpr std::array<std::string_view, 4> kFigureNames{"max_ns", "median_ns", "mean_ns", "total_ns"};

  std::string place;  // "budget.toml:7"
  std::string op;     // a pattern for OpFilter. A zone's budget may have none
  std::string zone;   // empty in an op's budget
  std::array<std::optional<double>, 4> limits_ns;
  std::optional<double> max_percent;
};

struct Gate {
  std::optional<double> max_percent;
  double min_ns = 0;  // growth of no more than this passes
  GateKind kind = GateKind::kEach;
  std::vector<Budget> budgets;

  // Growth must pass all three of `percent`, `min_ns` and the noise.
  bool is_exceeded(double percent, double base_ns, double next_ns, double noise_ns = 0) const {
    const double growth = next_ns - base_ns;
    return growth > min_ns && growth > noise_ns * (1 + 1e-12) &&
           growth * 100 > base_ns * percent * (1 + 1e-12);
  }
};

// A limit on something other than one op's growth.
struct LimitCheck {
  std::string name;
  std::string outcome;  // in words, with the figures
  bool passes = true;
};

}  // namespace opstamp
