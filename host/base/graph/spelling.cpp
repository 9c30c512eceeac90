#include "host/base/graph/spelling.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <memory>
#include "host/base/numbers.hpp"

namespace opstamp {
namespace {

std::string spell_placement(const TensorSpec& spec, const Shape& shard_shape) {
  if (spec.scheme == Scheme::kInterleaved) return "std::nullopt";
  return fmt::format("ShardSpec(grid={},shape={},orientation={})", graph::spell_cores(spec.grid),
                     shard_shape.empty() ? "std::nullopt" : graph::spell_shape(shard_shape),
                     graph_text(spec.orientation));
}

std::string spell_elements(const TensorSpec& spec) {
  const std::string tile =
      spec.layout == Layout::kTile ? fmt::format(",tile={}x{}", spec.tile_height, spec.tile_width) : "";
  return fmt::format("logical_shape={},dtype={},layout={}{}", graph::spell_shape(spec.shape),
                     graph_text(spec.dtype), graph_text(spec.layout), tile);
}

}  // namespace

std::string graph_text(DataType dtype) { return enum_text("DataType", kDataTypeNames, dtype); }
std::string graph_text(Layout layout) { return enum_text("Layout", kLayoutNames, layout); }
std::string graph_text(Memory memory) { return enum_text("BufferType", kMemoryNames, memory); }
std::string graph_text(Scheme scheme) { return enum_text("Scheme", kSchemeNames, scheme); }
std::string graph_text(Orientation orientation) {
  return enum_text("ShardOrientation", kOrientationNames, orientation);
}
std::string graph_text(ShardAlign align) { return enum_text("ShardAlign", kShardAlignNames, align); }
std::string graph_text(Distribution distribution) {
  return enum_text("Distribution", kDistributionNames, distribution);
}
std::string graph_text(Risc risc) { return fmt::format("Risc::{}", name_of(risc)); }
std::string graph_text(CoreCoord core) { return fmt::format("(x={},y={})", core.x, core.y); }
std::string graph_text(const Attribute& attribute) { return attribute.name + "=" + attribute.value; }

std::string graph_text(const CoreRange& range) {
  return fmt::format("[{} - {}]", graph_text(range.first), graph_text(range.last));
}

std::string graph_text(const TensorSpec& spec) {
  return fmt::format("TensorSpec({},scheme={},shard_spec={})", spell_elements(spec), graph_text(spec.scheme),
                     spell_placement(spec, spec.shard_shape.value_or(Shape{})));
}

std::string graph_text(const GraphTensor& tensor) {
  return fmt::format(
      "Tensor(storage=DeviceStorage(name={},address={}),tensor_spec=TensorSpec({},memory_config={}))",
      tensor.info.name, tensor.info.address, spell_elements(tensor.info.spec),
      graph::spell_memory_config(tensor));
}

namespace graph {

std::string demangled(const std::type_info& type) {
  const std::unique_ptr<char, decltype(&std::free)> name(
      abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
  return name ? name.get() : type.name();
}

std::string spell_shape(const Shape& shape) { return fmt::format("Shape([{}])", fmt::join(shape, ", ")); }

std::string spell_memory_config(const GraphTensor& tensor) {
  return fmt::format("MemoryConfig(memory_layout=TensorMemoryLayout::{},buffer_type={},shard_spec={})",
                     memory_layout_of(tensor.info.spec.scheme), graph_text(tensor.info.memory),
                     spell_placement(tensor.info.spec, tensor.shard_shape));
}

std::string spell_cores(std::span<const CoreRange> ranges) {
  std::string text;
  for (const CoreRange& range : ranges) text += (text.empty() ? "" : ", ") + graph_text(range);
  return "{" + text + "}";
}

std::optional<std::vector<CoreRange>> parse_cores(std::string_view text) {
  if (!text.starts_with('{')) return std::nullopt;
  std::vector<uint16_t> numbers;
  // Each corner is "(x=0,y=1)", or since 2026 "0-1".
  for (size_t at = 0; (at = text.find_first_of("0123456789", at)) != std::string_view::npos;) {
    const std::string_view digits = leading_digits(text.substr(at));
    const std::optional<uint16_t> number = exact_number<uint16_t>(digits);
    if (!number || text.substr(0, at).ends_with("=-")) return std::nullopt;
    numbers.push_back(*number);
    at += digits.size();
  }
  if (numbers.size() % 4 != 0 || (numbers.empty() && text != "{}")) return std::nullopt;
  std::vector<CoreRange> ranges;
  for (size_t i = 0; i < numbers.size(); i += 4)
    ranges.push_back({{numbers[i], numbers[i + 1]}, {numbers[i + 2], numbers[i + 3]}});
  return ranges;
}

std::vector<CoreRange> ranges_of(std::vector<CoreCoord> cores) {
  std::ranges::sort(cores);
  cores.erase(std::unique(cores.begin(), cores.end()), cores.end());
  std::vector<CoreRange> columns;
  for (const CoreCoord core : cores) {
    if (!columns.empty() && columns.back().last.x == core.x && columns.back().last.y + 1 == core.y) {
      columns.back().last = core;
    } else {
      columns.push_back({core, core});
    }
  }
  std::vector<CoreRange> ranges;
  for (const CoreRange& column : columns) {
    if (!ranges.empty() && ranges.back().last.x + 1 == column.first.x &&
        ranges.back().first.y == column.first.y && ranges.back().last.y == column.last.y) {
      ranges.back().last = column.last;
    } else {
      ranges.push_back(column);
    }
  }
  return ranges;
}

}  // namespace graph
}  // namespace opstamp
