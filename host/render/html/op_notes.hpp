// What the page shows of the chosen op.
#pragma once

#include <functional>

#include "host/query/report/line.hpp"
#include "host/query/zones/longest_launches.hpp"

namespace opstamp::page {

struct NoteSources {
  std::span<const report::Line> lines;
  std::function<report::RatedLine(size_t index)> rated;  // is asked only for the lines that get a note
  const report::Peaks& peaks;
  const OpCalls& calls;
  const LongestLaunches& launches;
};

// The last note may pass the budget, but by no more than this.
inline constexpr size_t kNoteSlackBytes = 1'000'000;

// Appends the JSON members "notes", by line, and the "tensors" that they name. Ops with findings and then the
// longest come first, until `max_bytes` are used.
void append_op_notes(std::string& text, const NoteSources& sources, size_t max_bytes);

}  // namespace opstamp::page
