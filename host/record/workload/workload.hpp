// A workload file, read and checked. docs/workloads.md lists its keys.
#pragma once

#include <array>
#include <filesystem>
#include <opstamp/op_args.hpp>
#include <optional>
#include <variant>
#include <vector>

#include "host/record/ops/queue.hpp"

namespace opstamp {

struct SignpostStep {
  std::string name;
};

struct FreeStep {
  std::vector<std::string> tensors;
  std::string place;
};

struct TraceStep {
  enum class Action : uint8_t { kBegin, kEnd, kReplay } action = Action::kBegin;
  std::string name;
  std::string place;
  uint32_t repeat = 1;
};

// Against the host's clock.
struct ClockSetting {
  uint64_t offset_ns = 0;
  int32_t drift_ppm = 0;
};

enum class Fill : uint8_t { kRandom, kZeros, kIndex, kNone, kConstant };

struct TensorDeclaration {
  std::string name;
  std::string place;
  TensorConfig config;
  bool has_shape = false;  // if not, the op that makes it gives it one
  Fill fill = Fill::kRandom;
  int32_t constant = 0;
};

// An elementwise op goes by its function's name.
enum class LibraryOp : uint8_t {
  kMatmul,
  kReduceSum,
  kReduceMax,
  kReduceMin,
  kTranspose,
  kReshard,
  kArgmax,
  kElementwise
};
inline constexpr std::array<std::string_view, 7> kLibraryOpNames{
    "matmul", "reduce_sum", "reduce_max", "reduce_min", "transpose", "reshard", "argmax"};

struct LibraryCall {
  LibraryOp op = LibraryOp::kMatmul;
  ops::Function function = ops::Function::kAdd;
  std::vector<std::string> inputs;
  std::string output;
  std::optional<int32_t> scalar;
  int64_t dim = -1;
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
  std::vector<std::string> tensors;
  std::vector<CircularBufferSpec> circular_buffers;
  uint32_t semaphores = 0;
  std::optional<LibraryCall> call;  // in place of kernels and all that follows them here

  bool is_on_device() const { return !call || call->op != LibraryOp::kArgmax; }

  OpId id_of(uint32_t repetition) const {
    return first_id == OpId::kUntagged ? first_id : OpId{value_of(first_id) + repetition};
  }
};

using Step = std::variant<SignpostStep, FreeStep, TraceStep, LaunchStep>;

struct Workload {
  Chip chip;
  uint32_t devices = 1;
  std::optional<uint32_t> max_kernel_bytes;
  ProfilerOptions profiler;
  bool records_dispatcher = false;
  std::vector<ClockSetting> clocks;  // for each device
  QueueOptions queue;
  std::vector<TensorDeclaration> tensors;
  std::vector<Step> steps;

  // Both throw Error with the file, the line and the cause. Kernels are relative to `path`.
  static Workload read(const std::filesystem::path& path);
  static Workload parse(std::string_view text, const std::filesystem::path& path);

  uint64_t launches() const;
  // Whether it is ever launched on a device.
  bool has_op(OpId id) const;
};

}  // namespace opstamp
