#include "host/render/text/escapes.hpp"

#include "host/base/unicode.hpp"

namespace opstamp {
namespace {

std::string entity_of(char letter) {
  if (letter == '&') return "&amp;";
  if (letter == '<') return "&lt;";
  return letter == '>' ? "&gt;" : std::string(1, letter);
}

}  // namespace

std::string xml_text(std::string_view text) {
  std::string out;
  for (const char letter : printable(text)) out += letter == '"' ? "&quot;" : entity_of(letter);
  return out;
}

std::string markdown_text(std::string_view text) {
  std::string out;
  for (const char letter : printable(text)) {
    if (std::string_view("\\`*_[]|~#$@").find(letter) != std::string_view::npos) out += '\\';
    out += entity_of(letter);
  }
  return out;
}

std::string frame_text(std::string_view name) {
  std::string text;
  for (const char letter : printable(name)) text += letter == ';' ? "\\x3b" : std::string(1, letter);
  return text.empty() ? "(unnamed)" : text;
}

}  // namespace opstamp
