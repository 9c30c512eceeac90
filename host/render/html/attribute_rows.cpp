#include "host/render/html/attribute_rows.hpp"

#include <algorithm>

#include "host/ingest/csv/attributes.hpp"

namespace opstamp::page {
namespace {

// Empty unless the text is "a=1;b=2".
std::vector<Attribute> members_in(std::string_view text) {
  std::vector<Attribute> members;
  int depth = 0;
  for (size_t first = 0, at = 0; at <= text.size(); ++at) {
    const char letter = at < text.size() ? text[at] : ';';
    depth += static_cast<int>(letter == '(' || letter == '[' || letter == '{') -
             static_cast<int>(letter == ')' || letter == ']' || letter == '}');
    if (depth < 0 || (at == text.size() && depth != 0)) return {};
    if (depth > 0 || (letter != ';' && letter != ',')) continue;
    std::string_view member = text.substr(first, at - first);
    member.remove_prefix(std::min(member.size(), member.find_first_not_of(' ')));
    const size_t equals = member.find_first_of("=([{");
    if (equals == std::string_view::npos || member[equals] != '=') return {};
    members.push_back({std::string(member.substr(0, equals)), std::string(member.substr(equals + 1))});
    first = at + 1;
  }
  return members;
}

void add_rows(const Attribute& attribute, int levels, std::vector<Attribute>& rows) {
  const std::string_view value = attribute.value;
  const size_t open = value.find('(');
  std::vector<Attribute> members;
  if (levels > 0 && open != std::string_view::npos && open > 0 && value.ends_with(')'))
    members = members_in(value.substr(open + 1, value.size() - open - 2));
  if (members.empty())
    return rows.push_back({attribute.name, value == "std::nullopt" ? "none" : attribute.value});
  rows.push_back({attribute.name, std::string(value.substr(0, open))});
  for (const Attribute& member : members)
    add_rows({attribute.name + '.' + member.name, member.value}, levels - 1, rows);
}

}  // namespace

std::vector<Attribute> attribute_rows(std::string_view cell) {
  constexpr int kLevels = 3;
  std::vector<Attribute> rows;
  for (const Attribute& attribute : parse_attributes(cell)) add_rows(attribute, kLevels, rows);
  return rows;
}

}  // namespace opstamp::page
