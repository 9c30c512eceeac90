// A workload file, read and checked. docs/workloads.md lists its keys.
#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <variant>
#include <vector>

#include "host/runtime/kernel_builder.hpp"

namespace opstamp {

struct SignpostStep {
  std::string name;
};

struct StepKernel {
  KernelSource source;
  std::string place;  // "demo.toml:14"
};

struct LaunchStep {
  std::string name;
  std::string place;
  OpId first_id = OpId::kUntagged;
  uint32_t repeat = 1;
  std::vector<CoreCoord> cores;
  std::array<std::optional<StepKernel>, kRiscs.size()> kernels;
  std::vector<uint32_t> args;

  OpId id_of(uint32_t repetition) const {
    return first_id == OpId::kUntagged ? first_id : OpId{value_of(first_id) + repetition};
  }
};

using Step = std::variant<SignpostStep, LaunchStep>;

struct Workload {
  Chip chip;
  uint32_t devices = 1;
  std::optional<uint32_t> max_kernel_bytes;
  ProfilerOptions profiler;
  std::vector<Step> steps;

  // Both throw Error with the file, the line and the cause. Kernels are relative to `path`.
  static Workload read(const std::filesystem::path& path);
  static Workload parse(std::string_view text, const std::filesystem::path& path);

  uint64_t launches() const;
  bool has_op(OpId id) const;
};

}  // namespace opstamp
