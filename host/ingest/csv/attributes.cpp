#include "host/ingest/csv/attributes.hpp"

namespace opstamp {
namespace {

// The length of the "'name': " that the text starts with, or 0.
size_t name_length(std::string_view text) {
  const size_t quote = text.starts_with('\'') ? text.find('\'', 1) : std::string_view::npos;
  return quote != std::string_view::npos && text.substr(quote).starts_with("': ") ? quote + 3 : 0;
}

// Values hold quotes and semicolons of their own, so one ends only where a name follows outside all brackets.
size_t value_length(std::string_view text) {
  int depth = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (letter == '(' || letter == '[' || letter == '{') ++depth;
    if (letter == ')' || letter == ']' || letter == '}') --depth;
    const bool is_separator = text.substr(at, 2) == "; " || text.substr(at, 2) == ", ";
    if (depth <= 0 && is_separator && name_length(text.substr(at + 2)) != 0) return at;
  }
  return text.size();
}

std::string_view without_quotes(std::string_view text) {
  const bool is_quoted =
      text.size() >= 2 && text.front() == text.back() && (text[0] == '\'' || text[0] == '"');
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

}  // namespace

std::vector<Attribute> parse_attributes(std::string_view cell) {
  if (cell.empty() || cell == "{}") return {};
  if (!cell.starts_with('{') || !cell.ends_with('}') || name_length(cell.substr(1)) == 0)
    return {{"attributes", std::string(cell)}};
  std::vector<Attribute> attributes;
  for (std::string_view rest = cell.substr(1, cell.size() - 2); !rest.empty();) {
    const size_t name = name_length(rest);
    const size_t value = value_length(rest.substr(name));
    attributes.push_back(
        {std::string(rest.substr(1, name - 4)), std::string(without_quotes(rest.substr(name, value)))});
    rest.remove_prefix(std::min(rest.size(), name + value + 2));
  }
  return attributes;
}

}  // namespace opstamp
