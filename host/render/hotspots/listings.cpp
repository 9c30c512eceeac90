#include "host/render/hotspots/listings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/unicode.hpp"
#include "host/render/hotspots/cost_table.hpp"

namespace opstamp::hotspots {
namespace {

std::map<uint32_t, std::vector<Row>> by_function(const CallTree& tree, By by, auto order_of) {
  std::vector<Row> rows = rows_of(tree, by);
  std::ranges::sort(rows, {}, order_of);
  std::map<uint32_t, std::vector<Row>> groups;
  for (const Row& row : rows) groups[row.function].push_back(row);
  return groups;
}

std::string indented_source(const CodeLine& line) {
  std::string text;
  for (const char letter : line.text.value_or(line.line != 0 ? "(the file was not found)" : "(no line)"))
    text.append(letter == '\t' ? 4 : 1, letter == '\t' ? ' ' : letter);
  return text;
}

}  // namespace

std::string title_of(const Row& function, const CodeProfile& code) {
  const std::string place = code.place_of(function.line);
  return printable(
      fmt::format("{}{}", code.function_name(function.function), place.empty() ? "" : " (" + place + ")"));
}

std::string source_listing(const CallTree& tree, const std::vector<Row>& functions) {
  const CodeProfile& code = tree.code();
  auto groups = by_function(tree, By::kLine, [&](const Row& row) {
    return std::pair(code.line(row.line).file, code.line(row.line).line);
  });
  std::string text;
  for (const Row& function : functions) {
    CostTable table(tree, {"Line", "Source"});
    for (const Row& row : groups[function.function]) {
      const CodeLine& line = code.line(row.line);
      const bool is_own_file = line.file == code.line(function.line).file && line.line != 0;
      table.add(row,
                {is_own_file ? std::to_string(line.line) : code.place_of(row.line), indented_source(line)});
    }
    text += fmt::format("\nSource of {}\n{}", title_of(function, code), table.render());
  }
  return text;
}

std::string disassembly_listing(const CallTree& tree, const std::vector<Row>& functions) {
  const CodeProfile& code = tree.code();
  auto groups = by_function(tree, By::kInstruction, [&](const Row& row) {
    return std::pair(code.instruction(row.instruction).image, code.instruction(row.instruction).pc);
  });
  std::string text;
  for (const Row& function : functions) {
    const std::vector<Row>& rows = groups[function.function];
    if (rows.empty()) continue;
    const auto image_of = [&](const Row& row) { return code.instruction(row.instruction).image; };
    CostTable table(tree, {"PC", "Instruction"});
    const Row* last = nullptr;
    for (const Row& row : rows) {
      if (image_of(rows.front()) != image_of(rows.back()) &&
          (last == nullptr || image_of(*last) != image_of(row)))
        table.add_note("In " + printable(code.name(image_of(row))));
      if (row.line != 0 && (last == nullptr || last->line != row.line))
        table.add_texts({"", fmt::format("# {}  {}", code.place_of(row.line), source_text(row.line, code))});
      table.add(row,
                {fmt::format("{:x}", code.instruction(row.instruction).pc), code.text_of(row.instruction)});
      last = &row;
    }
    text += fmt::format("\nDisassembly of {}\n{}", title_of(function, code), table.render());
  }
  return text;
}

}  // namespace opstamp::hotspots
