// Keeps a name from being markup. Bytes that are not UTF-8 become C escapes, like control characters.
#pragma once

#include <string>
#include <string_view>

namespace opstamp {

std::string xml_text(std::string_view text);
std::string markdown_text(std::string_view text);
// Of a folded stack.
std::string frame_text(std::string_view name);

}  // namespace opstamp
