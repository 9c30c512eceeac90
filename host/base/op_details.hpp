// What the host knows of an op beyond its name: its tensors, its attributes and the work that it declares.
#pragma once

#include <string>
#include <vector>

#include "host/base/tensor_spec.hpp"

namespace opstamp {

enum class Memory : uint8_t { kDram, kL1 };
inline constexpr std::array<std::string_view, 2> kMemoryNames{"dram", "l1"};

struct TensorInfo {
  std::string name;
  TensorSpec spec;  // in DRAM, the grid is a row with a core for each bank
  Memory memory = Memory::kDram;
  Shape padded_shape;
  uint32_t address = 0;  // on each core or bank
  bool operator==(const TensorInfo&) const = default;
};

struct Attribute {
  std::string name;
  std::string value;
  bool operator==(const Attribute&) const = default;
};

struct OpDetails {
  std::vector<Attribute> attributes;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::string fidelity;
  uint64_t operations = 0;   // a multiply and an add are two
  uint64_t moved_bytes = 0;  // read and written, by all cores
  uint64_t dram_bytes = 0;   // of those
  bool operator==(const OpDetails&) const = default;
};

// As tt-metal's files say it: "INTERLEAVED", "HEIGHT_SHARDED" and so on.
constexpr std::string_view memory_layout_of(Scheme scheme) {
  constexpr std::array<std::string_view, 4> kNames{"INTERLEAVED", "HEIGHT_SHARDED", "WIDTH_SHARDED",
                                                   "BLOCK_SHARDED"};
  return scheme <= Scheme::kBlock ? kNames.at(static_cast<size_t>(scheme)) : "ND_SHARDED";
}

// The entry of a table such as kLayoutNames.
template <typename Enum, size_t kCount>
constexpr std::string_view name_in(const std::array<std::string_view, kCount>& names, Enum value) {
  return names.at(static_cast<size_t>(value));
}

}  // namespace opstamp
