#include "host/render/text/escapes.hpp"

#include <fmt/core.h>

#include <array>
#include <bit>
#include <cstdint>

#include "host/base/text.hpp"

namespace opstamp {
namespace {

// Of the first character, or 0 if it is not one that XML allows.
size_t character_bytes(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const size_t bytes = std::countl_one(lead);
  if (bytes == 0) return 1;
  if (bytes == 1 || bytes > 4 || bytes > text.size()) return 0;
  uint32_t code = lead & (0x7FU >> bytes);
  for (size_t i = 1; i < bytes; ++i) {
    if ((text[i] & 0xC0) != 0x80) return 0;
    code = code << 6 | (text[i] & 0x3F);
  }
  constexpr std::array<uint32_t, 3> kLeast{0xA0, 0x800, 0x10000};
  const bool is_reserved = (code >= 0xD800 && code <= 0xDFFF) || code == 0xFFFE || code == 0xFFFF;
  return code < kLeast.at(bytes - 2) || code > 0x10FFFF || is_reserved ? 0 : bytes;
}

std::string as_utf8(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    const size_t bytes = character_bytes(text);
    out += bytes == 0 ? fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()))
                      : printable(text.substr(0, bytes));
    text.remove_prefix(bytes == 0 ? 1 : bytes);
  }
  return out;
}

std::string entity_of(char letter) {
  if (letter == '&') return "&amp;";
  if (letter == '<') return "&lt;";
  return letter == '>' ? "&gt;" : std::string(1, letter);
}

}  // namespace

std::string xml_text(std::string_view text) {
  std::string out;
  for (const char letter : as_utf8(text)) out += letter == '"' ? "&quot;" : entity_of(letter);
  return out;
}

std::string markdown_text(std::string_view text) {
  std::string out;
  for (const char letter : as_utf8(text)) {
    if (std::string_view("\\`*_[]|~#$@").find(letter) != std::string_view::npos) out += '\\';
    out += entity_of(letter);
  }
  return out;
}

}  // namespace opstamp
