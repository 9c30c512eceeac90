// What the readers of specs share: values to fields. `place` names the key or the flag in messages.
// Everything here throws InvalidSpec.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "host/base/tensor_spec.hpp"

namespace opstamp {

[[noreturn]] void refuse_field(std::string_view place, std::string_view reason,
                               const std::string& error_name = "bad_spec");

// In quotes, safe for a terminal, and cut short if long.
std::string quoted_excerpt(std::string_view text);

// The position of `word` in `names`.
size_t find_choice(std::string_view place, std::string_view word, std::span<const std::string_view> names,
                   const std::string& error_name = "bad_spec");

// Sets the field that a JSON key names, for the keys whose value is one word of a fixed list.
void set_choice(TensorSpec& spec, std::string_view key, std::string_view place, std::string_view word);

void set_tile(TensorSpec& spec, std::string_view place, const Shape& sides);
void set_memory_alignment(TensorSpec& spec, std::string_view place, uint64_t bytes);

// From x0, y0, x1 and y1.
CoreRange to_core_range(std::string_view place, const Shape& corners);

}  // namespace opstamp
