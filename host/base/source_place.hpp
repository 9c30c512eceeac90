// A place in a source file, as outputs name it.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace opstamp {

inline std::string_view last_name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// "smooth.cpp:5", or nothing if the line is not known.
inline std::string short_place(std::string_view path, uint32_t line) {
  return line == 0 ? "" : std::string(last_name_in(path)) + ':' + std::to_string(line);
}

}  // namespace opstamp
