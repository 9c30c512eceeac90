// Characters in UTF-8 text that may also hold bytes that are none.
#pragma once

#include <string>
#include <string_view>

namespace opstamp {

bool is_utf8(std::string_view text);

// Control characters, and bytes that are not UTF-8, become C escapes. So a name cannot break a line, steer a
// terminal or spoil an XML file.
std::string printable(std::string_view text);

// The columns that printable text takes on a terminal.
size_t display_width(std::string_view text);

// The longest start that fits, cut between characters.
std::string_view first_columns(std::string_view text, size_t columns);
std::string_view first_bytes(std::string_view text, size_t bytes);
// Likewise, but "..." ends one that was cut.
std::string shortened_to(std::string_view text, size_t columns);

}  // namespace opstamp
