// What keeps the HTML report's text in its room.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <unordered_map>

namespace opstamp::page {

// A table whose names do not fit is made again with the next of these lengths. Only at the last does it lose
// rows.
inline constexpr std::array<size_t, 4> kNameBytes{1024, 256, 96, 40};

// Cuts names to one length. The page groups by name, so those that then read the same get a number.
class NameCutter {
 public:
  explicit NameCutter(size_t max_bytes) : max_bytes_(max_bytes) {}

  std::string name(std::string_view text);
  // Keeps the start of the folder, and of the file's own name.
  std::string path(std::string_view text);

  bool has_cut() const { return !numbers_.empty(); }

 private:
  size_t max_bytes_;
  // By what is left of a name, and then by the hash of all of it.
  std::unordered_map<std::string, std::unordered_map<size_t, size_t>> numbers_;
};

}  // namespace opstamp::page
