// The library's values, spelt as TT-NN's graphs spell them.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <typeinfo>

#include "host/base/graph_event.hpp"
#include "host/base/text.hpp"

namespace opstamp {

// "DataType::INT32"
template <typename Enum, size_t kCount>
std::string enum_text(std::string_view type, const std::array<std::string_view, kCount>& names, Enum value) {
  return std::string(type) + "::" + in_capitals(name_in(names, value));
}

std::string graph_text(DataType dtype);
std::string graph_text(Layout layout);
std::string graph_text(Memory memory);
std::string graph_text(Scheme scheme);
std::string graph_text(Orientation orientation);
std::string graph_text(ShardAlign align);
std::string graph_text(Distribution distribution);
std::string graph_text(Risc risc);
std::string graph_text(CoreCoord core);
std::string graph_text(const CoreRange& range);
std::string graph_text(const Attribute& attribute);
std::string graph_text(const TensorSpec& spec);
std::string graph_text(const GraphTensor& tensor);

namespace graph {

std::string demangled(const std::type_info& type);

// "Shape([1, 2, 32])"
std::string spell_shape(const Shape& shape);
std::string spell_memory_config(const GraphTensor& tensor);

// "{[(x=0,y=0) - (x=1,y=1)]}", and back. Parsing gives nothing for other text.
std::string spell_cores(std::span<const CoreRange> ranges);
std::optional<std::vector<CoreRange>> parse_cores(std::string_view text);

// Joins neighbours into rectangles.
std::vector<CoreRange> ranges_of(std::vector<CoreCoord> cores);

}  // namespace graph
}  // namespace opstamp
