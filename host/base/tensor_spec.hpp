// A tensor's shape, type and placement, as the user states them. docs/sharding.md defines the terms.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "host/base/chip.hpp"

namespace opstamp {

using Shape = std::vector<uint64_t>;

enum class DataType : uint8_t { kInt32, kUint32, kFloat32, kBfloat16, kUint16, kUint8, kBfloat8B, kBfloat4B };
inline constexpr std::array<std::string_view, 8> kDataTypeNames{"int32",  "uint32", "float32",   "bfloat16",
                                                                "uint16", "uint8",  "bfloat8_b", "bfloat4_b"};

enum class Layout : uint8_t { kTile, kRowMajor };
inline constexpr std::array<std::string_view, 2> kLayoutNames{"tile", "row_major"};

enum class Scheme : uint8_t { kInterleaved, kHeight, kWidth, kBlock, kAcross, kAcrossExcept, kNd };
inline constexpr std::array<std::string_view, 7> kSchemeNames{
    "interleaved", "height", "width", "block", "across", "across_except", "nd"};

enum class Orientation : uint8_t { kRowMajor, kColMajor };
inline constexpr std::array<std::string_view, 2> kOrientationNames{"row_major", "col_major"};

enum class ShardAlign : uint8_t { kNone, kRequired, kRecommended };
inline constexpr std::array<std::string_view, 3> kShardAlignNames{"none", "required", "recommended"};

enum class Distribution : uint8_t { kRoundRobin, kGrid2d };
inline constexpr std::array<std::string_view, 2> kDistributionNames{"round_robin", "grid_2d"};

// Inclusive.
struct CoreRange {
  CoreCoord first;
  CoreCoord last;
  bool operator==(const CoreRange&) const = default;
};

struct TensorSpec {
  Shape shape;
  DataType dtype = DataType::kInt32;
  Layout layout = Layout::kTile;
  uint32_t tile_height = 32;
  uint32_t tile_width = 32;
  Scheme scheme = Scheme::kInterleaved;
  std::vector<CoreRange> grid{CoreRange{}};
  Orientation orientation = Orientation::kRowMajor;
  std::optional<Shape> shard_shape;  // in elements
  ShardAlign shard_align = ShardAlign::kNone;
  Distribution distribution = Distribution::kRoundRobin;
  std::vector<int64_t> dims;  // for kAcross and kAcrossExcept
  uint32_t memory_alignment_bytes = 16;
  bool operator==(const TensorSpec&) const = default;
};

}  // namespace opstamp
