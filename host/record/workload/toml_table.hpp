// A TOML table whose every complaint names the file, the line and the cause.
#pragma once

#include <toml++/toml.h>

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace opstamp {

using Keys = std::initializer_list<std::string_view>;

inline constexpr size_t kMaxListValues = 4096;

class TomlValue {
 public:
  // `what` names the value in messages, such as `"repeat" in step "spin"`.
  TomlValue(const toml::node& node, const std::string& file, std::string what)
      : node_(node), file_(file), what_(std::move(what)) {}

  // "demo.toml:14"
  std::string place() const;
  uint32_t line() const { return node_.source().begin.line; }
  // Throws Error: the place, what this is, then `complaint`.
  [[noreturn]] void fail(std::string_view complaint) const;

  bool is_array() const { return node_.is_array(); }
  bool is_integer() const { return node_.is_integer(); }

  // Each of these fails if the value has another type, or is out of range.
  int64_t integer(int64_t least, int64_t most) const;
  double amount() const;  // any finite number of 0 or more
  bool boolean() const;
  std::string text() const;  // not empty
  size_t choice(std::span<const std::string_view> names) const;
  std::vector<TomlValue> array(size_t least_entries, size_t most_entries) const;

  // The rest are for tables.
  TomlValue named(std::string what) const { return {node_, file_, std::move(what)}; }
  void allow_only(std::span<const std::string_view> keys) const;
  std::optional<TomlValue> find(std::string_view key) const;
  std::vector<std::pair<std::string, TomlValue>> entries() const;

  template <typename T>
  void read(std::string_view key, T& into, int64_t least, int64_t most) const {
    if (const auto value = find(key)) into = value->integer(least, most);
  }

  template <typename Enum>
  void read(std::string_view key, Enum& into, std::span<const std::string_view> names) const {
    if (const auto value = find(key)) into = static_cast<Enum>(value->choice(names));
  }

 private:
  [[noreturn]] void fail_type(std::string_view wanted) const;
  const toml::table& table() const;
  TomlValue member(std::string_view key, const toml::node& node) const;

  const toml::node& node_;
  const std::string& file_;
  std::string what_;
};

// Throws Error with the file, the line and the cause.
toml::table parse_toml(std::string_view text, const std::string& file);

}  // namespace opstamp
