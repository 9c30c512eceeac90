// A call tree's costs by function, line or instruction, and by call.
#pragma once

#include "host/query/hotspots/call_tree.hpp"

namespace opstamp::hotspots {

enum class By : uint8_t { kFunction, kLine, kInstruction };
inline constexpr std::array<std::string_view, 3> kByNames{"function", "line", "instruction"};

struct Calls {
  uint64_t count = 0;
  bool is_estimated = false;  // some were inlined

  void add(const CallTree::Node& node) {
    count += node.calls;
    is_estimated = is_estimated || node.is_inlined;
  }
};

struct Row {
  uint32_t function = 0;
  uint32_t line = 0;  // of a function, the one that declares it
  uint32_t instruction = 0;
  CodeCost own;
  CodeCost total;  // with what it calls
  Calls calls;     // of a function; or else that it makes
};

// With the most cycles of their own first.
std::vector<Row> rows_of(const CallTree& tree, By by);

// Leaves those of the functions that match one of the patterns, if there are any. Throws Error if none does.
void keep_functions(std::vector<Row>& rows, const std::vector<std::string>& patterns,
                    const CodeProfile& code);

struct Edge {
  uint32_t caller = 0;
  uint32_t callee = 0;
  Calls calls;
  CodeCost total;
};

// With the greatest total first.
std::vector<Edge> edges_of(const CallTree& tree);

// A line that a user could change, with the cost of the library code that it calls.
struct HotLine {
  uint32_t function = 0;
  uint32_t line = 0;
  CodeCost cost;
  uint64_t tracks = 0;
  uint32_t library = 0;  // the function of those that costs most, or 0
  uint64_t library_cycles = 0;
};

// With the most cycles awake first. The profiler's own are left out.
std::vector<HotLine> hot_lines_of(const CallTree& tree);

// "scale at norm.cpp:4"
std::string describe(const HotLine& line, const CodeProfile& code);
// " (90% in __udivdi3; divide 40%)", or nothing.
std::string describe_why(const HotLine& line, const CodeProfile& code);
// With spaces for tabs, and no indent.
std::string source_text(uint32_t line, const CodeProfile& code);
// The greatest causes but execute and sleep, that are a twentieth or more of the time awake: "divide 40%".
std::string describe_stalls(const CodeCost& cost, size_t most);

}  // namespace opstamp::hotspots
