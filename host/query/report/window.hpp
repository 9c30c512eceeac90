// The part of a file that a report covers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/query/report/line.hpp"

namespace opstamp::report {

// A name may end in #N, for its Nth occurrence.
struct WindowOptions {
  std::optional<std::string> start;
  std::optional<std::string> end;
  bool ignores_signposts = false;
};

// Keeps the window's rows, with the signposts that bound it, and says in words which window that is.
// Throws Error for a signpost that is not there.
std::string cut_window(std::vector<Line>& ops, const WindowOptions& options);

struct IdRange {
  uint64_t first = 0;
  uint64_t last = UINT64_MAX;
};

// "A-B", "A-" or "-B". Throws Error for anything else.
IdRange parse_id_range(std::string_view text);

}  // namespace opstamp::report
