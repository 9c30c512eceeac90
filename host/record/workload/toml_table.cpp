#include "host/record/workload/toml_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "host/base/error.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

constexpr size_t kMaxTextBytes = 4096;
// The parser recurses on dotted keys, which it does not limit.
constexpr size_t kMaxDotsInLine = 1000;

std::string_view type_of(const toml::node& node) {
  if (node.is_table()) return "a table";
  if (node.is_array()) return "a list";
  if (node.is_string()) return "a string";
  if (node.is_integer()) return "an integer";
  if (node.is_floating_point()) return "a number with a fraction or an exponent";
  return node.is_boolean() ? "true or false" : "a date or a time";
}

void check_dots(std::string_view text, const std::string& file) {
  size_t line = 1;
  size_t dots = 0;
  for (const char letter : text) {
    if (letter == '\n') ++line;
    if (letter == '\n' || letter == ',') dots = 0;
    if (letter == '.' && ++dots > kMaxDotsInLine)
      throw Error(fmt::format("{}:{}: a key nests too deep", file, line));
  }
}

}  // namespace

std::string TomlValue::place() const { return fmt::format("{}:{}", file_, line()); }

void TomlValue::fail(std::string_view complaint) const {
  throw Error(fmt::format("{}: {} {}", place(), what_, complaint));
}

void TomlValue::fail_type(std::string_view wanted) const {
  fail(fmt::format("must be {}, not {}", wanted, type_of(node_)));
}

int64_t TomlValue::integer(int64_t least, int64_t most) const {
  if (!node_.is_integer()) fail_type("an integer");
  const int64_t value = node_.as_integer()->get();
  if (value < least || value > most)
    fail(fmt::format("is {}, and must be from {} to {}", value, least, most));
  return value;
}

double TomlValue::amount() const {
  if (!node_.is_number()) fail_type("a number");
  const double value =
      node_.is_integer() ? static_cast<double>(node_.as_integer()->get()) : node_.as_floating_point()->get();
  if (!std::isfinite(value) || value < 0)
    fail(fmt::format("is {}, and must be a finite number of 0 or more", value));
  return value;
}

bool TomlValue::boolean() const {
  if (!node_.is_boolean()) fail_type("true or false");
  return node_.as_boolean()->get();
}

std::string TomlValue::text() const {
  if (!node_.is_string()) fail_type("a string");
  const std::string& value = node_.as_string()->get();
  if (value.empty()) fail("is empty");
  if (value.size() > kMaxTextBytes) fail(fmt::format("is longer than the limit of {} bytes", kMaxTextBytes));
  if (value.find('\0') != std::string::npos) fail("has a zero byte in it");
  return value;
}

size_t TomlValue::choice(std::span<const std::string_view> names) const {
  const std::string value = text();
  const auto found = std::ranges::find(names, value);
  if (found == names.end())
    fail(fmt::format("cannot be \"{}\"{}", printable(value), suggestion(value, names)));
  return found - names.begin();
}

std::vector<TomlValue> TomlValue::array(size_t least_entries, size_t most_entries) const {
  if (!node_.is_array()) fail_type("a list");
  const toml::array& list = *node_.as_array();
  if (list.size() < least_entries || list.size() > most_entries) {
    const std::string wanted = least_entries == most_entries
                                   ? std::to_string(least_entries)
                                   : fmt::format("{} to {}", least_entries, most_entries);
    fail(fmt::format("has {}, and must have {}", counted(list.size(), "value"), wanted));
  }
  std::vector<TomlValue> values;
  for (const toml::node& entry : list)
    values.emplace_back(entry, file_, fmt::format("value {} of {}", values.size() + 1, what_));
  return values;
}

const toml::table& TomlValue::table() const {
  if (!node_.is_table()) fail_type("a table");
  return *node_.as_table();
}

TomlValue TomlValue::member(std::string_view key, const toml::node& node) const {
  return {node, file_, fmt::format("\"{}\" in {}", printable(key), what_)};
}

void TomlValue::allow_only(std::span<const std::string_view> keys) const {
  for (const auto& [key, value] : table()) {
    if (std::ranges::find(keys, key.str()) != keys.end()) continue;
    throw Error(fmt::format("{}:{}: unknown key \"{}\" in {}{}", file_, key.source().begin.line,
                            printable(key.str()), what_, suggestion(key.str(), keys)));
  }
}

std::optional<TomlValue> TomlValue::find(std::string_view key) const {
  const toml::node* node = table().get(key);
  return node == nullptr ? std::nullopt : std::optional(member(key, *node));
}

std::vector<std::pair<std::string, TomlValue>> TomlValue::entries() const {
  std::vector<std::pair<std::string, TomlValue>> all;
  for (const auto& [key, node] : table()) all.emplace_back(key.str(), member(key.str(), node));
  return all;
}

toml::table parse_toml(std::string_view text, const std::string& file) {
  check_dots(text, file);
  try {
    return toml::parse(text, file);
  } catch (const toml::parse_error& error) {
    throw Error(fmt::format("{}:{}: {}", file, error.source().begin.line, printable(error.description())));
  }
}

}  // namespace opstamp
