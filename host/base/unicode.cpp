#include "host/base/unicode.hpp"

#include <fmt/core.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

namespace opstamp {
namespace {

// Moves past it. Negative if the bytes there are no character.
UChar32 next_character(std::string_view text, size_t& at) {
  UChar32 character = 0;
  U8_NEXT(text, at, text.size(), character);
  return character;
}

size_t columns_of(UChar32 character) {
  if (character < 0x300) return 1;
  if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) return 0;
  const int32_t width = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
  return width == U_EA_WIDE || width == U_EA_FULLWIDTH ? 2 : 1;
}

// The marks that reverse the direction of text are among them, since they can disguise the rest of a line.
bool needs_escape(UChar32 character) {
  if (character < 0 || U_IS_UNICODE_NONCHAR(character)) return true;
  return (U_GET_GC_MASK(character) & (U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK)) != 0 ||
         u_charDirection(character) == U_RIGHT_TO_LEFT_OVERRIDE;
}

}  // namespace

bool is_utf8(std::string_view text) {
  for (size_t at = 0; at < text.size();) {
    if (next_character(text, at) < 0) return false;
  }
  return true;
}

std::string printable(std::string_view text) {
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~'; };
  std::string out(text.begin(), std::ranges::find_if_not(text, is_plain));
  for (size_t at = out.size(); at < text.size();) {
    const size_t start = at;
    const UChar32 character = next_character(text, at);
    const std::string_view bytes = text.substr(start, at - start);
    if (character == '\n' || character == '\t') {
      out += character == '\n' ? "\\n" : "\\t";
    } else if (needs_escape(character)) {
      for (const unsigned char byte : bytes) out += fmt::format("\\x{:02x}", byte);
    } else {
      out += bytes;
    }
  }
  return out;
}

size_t display_width(std::string_view text) {
  size_t columns = 0;
  for (size_t at = 0; at < text.size();) columns += columns_of(next_character(text, at));
  return columns;
}

std::string_view first_columns(std::string_view text, size_t columns) {
  for (size_t at = 0, used = 0; at < text.size();) {
    const size_t start = at;
    used += columns_of(next_character(text, at));
    if (used > columns) return text.substr(0, start);
  }
  return text;
}

std::string_view first_bytes(std::string_view text, size_t bytes) {
  if (text.size() <= bytes) return text;
  auto end = static_cast<int32_t>(bytes);
  U8_SET_CP_START(reinterpret_cast<const uint8_t*>(text.data()), 0, end);
  return text.substr(0, end);
}

std::string shortened_to(std::string_view text, size_t columns) {
  return display_width(text) <= columns ? std::string(text)
                                        : std::string(first_columns(text, columns - 3)) + "...";
}

}  // namespace opstamp
