// One step in the making of an op graph. Each stands alone, so that losing one spoils no other.
#pragma once

#include <cstdint>
#include <opstamp/launch.hpp>
#include <string>
#include <vector>

#include "host/base/op_details.hpp"

namespace opstamp {

// A tensor and the buffer behind it.
struct GraphTensor {
  uint64_t id = 0;
  TensorInfo info;
  Shape shard_shape;  // empty when interleaved
  uint64_t bytes = 0;
  uint64_t page_bytes = 0;
  uint64_t bytes_per_core = 0;
  std::vector<CoreRange> cores;  // that reserve bytes_per_core
  bool has_memory = true;        // false if it was made with dispatch off
};

struct GraphCircularBuffer {
  uint32_t address = 0;
  uint64_t bytes = 0;
};

struct GraphEvent {
  enum class Type : uint8_t { kBegin, kEnd, kAbort, kAllocate, kFree, kProgram, kLaunch, kHostOp };

  Type type = Type::kBegin;
  uint32_t depth = 0;                // the calls open around it
  std::string name;                  // of the call
  std::vector<Attribute> arguments;  // as text
  std::vector<GraphTensor> tensors;  // taken, returned, allocated or freed
  std::string reason;                // for kAbort
  uint64_t duration_ns = 0;
  std::vector<CoreRange> cores;  // of a kProgram
  std::vector<GraphCircularBuffer> circular_buffers;
  OpId op_id = OpId::kUntagged;
  uint32_t serial = 0;  // 0 if the launch has none yet
};

}  // namespace opstamp
