// Tables, paragraphs and numbers that fit a terminal.
#pragma once

#include <string>
#include <vector>

#include "host/query/report/figures.hpp"

namespace opstamp::report {

struct FittedColumn {
  std::string title;
  int drop_order = 0;  // the highest goes first when room is short; 0 stays
  bool is_text = false;
  size_t roomy_width = 24;  // other columns go before a name gets shorter than this
};

// The title line, and a line for each row, without line ends. Empty columns are left out. To fit, the column
// `name_column` is shortened and others are dropped. Control characters become escapes.
std::vector<std::string> fit_table(const std::vector<FittedColumn>& columns,
                                   std::vector<std::vector<std::string>> rows, size_t name_column,
                                   size_t width);

// Lines after the first start with `indent` spaces. Control characters become escapes.
std::string wrapped(std::string_view text, size_t width, size_t indent = 2);

// Keeps both ends of a text that has more than `width` characters.
std::string abridged(const std::string& text, size_t width);

inline std::string count_text(const Count& count) { return count ? std::to_string(*count) : ""; }

}  // namespace opstamp::report
