// Hotspots for a terminal.
#pragma once

#include "host/query/hotspots/hotspots.hpp"

namespace opstamp::hotspots {

struct View {
  By by = By::kFunction;
  std::vector<std::string> functions;  // names, or patterns with *; none for all
  uint64_t top = 20;                   // 0 for all
  bool shows_calls = false;
  bool shows_source = false;
  bool shows_disassembly = false;
};

// Throws Error if the view names functions, and none of them ran.
std::string as_text(const Hotspots& hotspots, const View& view);

// The lines that cost most, each with its causes and its source.
std::string hot_lines_text(const Hotspots& hotspots, size_t most);

// A line for each thing that a reader of the figures must know, the findings among them.
std::string notes_on(const Hotspots& hotspots);

}  // namespace opstamp::hotspots
