#include "host/ingest/instructions/formats.hpp"

#include <fmt/core.h>

namespace opstamp::instructions {

// Spike has "x2  0x10" and "mem 0x80 0x10", and Ibex "x2=0x10" and "store:0x10".
std::optional<uint64_t> value_in(std::string_view effects, bool is_store, uint8_t written_register) {
  const auto after = [&](std::string_view mark) -> std::optional<LineCursor> {
    const size_t start = effects.find(mark);
    if (start == std::string_view::npos) return std::nullopt;
    return LineCursor(effects.substr(start + mark.size()));
  };
  uint64_t value = 0;
  std::optional<LineCursor> in = after(is_store ? "store:" : fmt::format("x{}=", written_register));
  if (!in) in = after(is_store ? " mem 0x" : fmt::format(" x{} ", written_register));
  if (in && is_store && in->peek() != '?' && !in->rest().starts_with("0x")) in->hex(value);
  return in && in->any_blanks() && in->take("0x") && in->hex(value) ? std::optional(value) : std::nullopt;
}

}  // namespace opstamp::instructions
