#include "host/record/runtime/diagnostics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "host/base/graph/arguments.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

constexpr size_t kShownErrorBytes = 8000;
constexpr size_t kShownWarnings = 5;
constexpr size_t kShownLineBytes = 1000;
constexpr size_t kShownContextBytes = 1000;
constexpr size_t kShownNoteBytes = 1500;

enum class LineKind : uint8_t { kContext, kIndented, kNote, kWarning, kError };

LineKind kind_of_line(std::string_view line) {
  using enum LineKind;
  if (line.empty() || line.starts_with(' ')) return kIndented;
  // The assembler's have capitals. GCC puts three spaces before "required from" and the like.
  constexpr std::pair<std::string_view, LineKind> kTags[] = {
      {": error: ", kError},     {": fatal error: ", kError}, {": Error: ", kError},
      {": warning: ", kWarning}, {": Warning: ", kWarning},   {": note: ", kNote},
      {": Info: ", kNote},       {":  Info: ", kNote},        {":   ", kContext}};
  // A message may quote another tag, so the first one counts.
  const auto [tag, kind] =
      std::ranges::min(kTags, {}, [&](const auto& each) { return line.find(each.first); });
  if (line.find(tag) != std::string_view::npos) return kind;
  if (line.ends_with(':') || line.ends_with(',')) return kContext;
  // Most of the linker's errors have no tag.
  return kError;
}

struct Diagnostic {
  bool is_warning = false;
  std::vector<std::string_view> context;  // "In file included from", "In function"
  std::string_view message;
  std::vector<std::string_view> notes;  // with the lines of source
};

std::vector<Diagnostic> diagnostics_in(std::string_view output) {
  std::vector<Diagnostic> all;
  std::vector<std::string_view> context;
  while (!output.empty()) {
    const std::string_view line = output.substr(0, output.find('\n'));
    output.remove_prefix(std::min(output.size(), line.size() + 1));
    const LineKind kind = kind_of_line(line);
    if (kind == LineKind::kWarning || kind == LineKind::kError) {
      all.push_back({kind == LineKind::kWarning, std::exchange(context, {}), line});
      continue;
    }
    const bool follows_message = kind == LineKind::kNote || (kind == LineKind::kIndented && context.empty());
    context.push_back(line);
    if (follows_message && !all.empty()) {
      all.back().notes.insert(all.back().notes.end(), context.begin(), context.end());
      context.clear();
    }
  }
  if (!context.empty())
    all.push_back({.message = context.front(), .notes = {context.begin() + 1, context.end()}});
  return all;
}

std::string shown_line(std::string_view line) {
  return graph::shortened(std::string(line), kShownLineBytes) + '\n';
}

// The last line is kept too: in a context, it names the user's own code.
std::string shown_lines(std::span<const std::string_view> lines, size_t max_bytes) {
  std::string text;
  for (size_t i = 0; i < lines.size(); ++i) {
    if (text.size() >= max_bytes && i + 1 < lines.size())
      return fmt::format("{}... {}\n{}", text, counted(lines.size() - i - 1, "more line"),
                         shown_line(lines.back()));
    text += shown_line(lines[i]);
  }
  return text;
}

}  // namespace

std::string errors_first(std::string_view output) {
  std::vector<Diagnostic> all = diagnostics_in(output);
  std::ranges::stable_sort(all, {}, &Diagnostic::is_warning);
  std::string text;
  size_t warnings = 0;
  size_t hidden_errors = 0;
  size_t hidden_warnings = 0;
  for (const Diagnostic& each : all) {
    if (text.size() >= kShownErrorBytes || (each.is_warning && ++warnings > kShownWarnings)) {
      ++(each.is_warning ? hidden_warnings : hidden_errors);
      continue;
    }
    text += shown_lines(each.context, kShownContextBytes) + shown_line(each.message) +
            shown_lines(each.notes, kShownNoteBytes);
  }
  if (hidden_errors != 0) text += fmt::format("... {}\n", counted(hidden_errors, "more error"));
  if (hidden_warnings != 0) text += fmt::format("... {}\n", counted(hidden_warnings, "more warning"));
  if (!text.empty()) text.pop_back();
  return text;
}

}  // namespace opstamp
