#pragma once

#include <string>
#include <string_view>

namespace opstamp {

bool is_utf16(std::string_view bytes);

// Text as editors save it, to plain UTF-8: drops a byte order mark, and converts UTF-16 of either order.
std::string to_utf8(std::string_view bytes);

}  // namespace opstamp
