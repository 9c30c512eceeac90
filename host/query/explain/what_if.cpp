#include "host/query/explain/what_if.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/numbers.hpp"
#include "host/base/unicode.hpp"

namespace opstamp::explain {
namespace {

constexpr std::array<std::string_view, 4> kWhatIfNames{"zone", "function", "line", "buffer"};
constexpr double kGreatestFactor = 1000;
constexpr uint32_t kDeepestBuffer = 1 << 20;

}  // namespace

WhatIf WhatIf::parse(std::string_view text) {
  const auto refuse = [&](std::string_view why) {
    return Error(fmt::format("--what-if \"{}\": {}", printable(text), why));
  };
  const size_t colon = text.find(':');
  const size_t equals = text.rfind('=');
  const auto* kind = std::ranges::find(kWhatIfNames, text.substr(0, colon));
  if (kind == kWhatIfNames.end() || equals == std::string_view::npos || colon >= equals - 1)
    throw refuse(
        "a change is zone:NAME=FACTOR, function:NAME=FACTOR, line:FILE:LINE=FACTOR or buffer:INDEX=PAGES");
  WhatIf change{static_cast<Kind>(kind - kWhatIfNames.begin()),
                std::string(text.substr(colon + 1, equals - colon - 1))};
  const std::string_view value = text.substr(equals + 1);
  if (change.kind == Kind::kBuffer) {
    const auto index = exact_number<uint32_t>(change.name);
    if (!index) throw refuse("a buffer goes by its number, from 0");
    change.index = *index;
    change.pages = exact_number<uint32_t>(value).value_or(0);
    if (change.pages == 0 || change.pages > kDeepestBuffer)
      throw refuse(fmt::format("the pages must be a whole number from 1 to {}", kDeepestBuffer));
    return change;
  }
  change.factor = exact_number<double>(value).value_or(-1);
  if (change.factor < 0 || change.factor > kGreatestFactor)
    throw refuse(
        fmt::format("the factor must be a number from 0 to {}; 0.5 halves the time", kGreatestFactor));
  return change;
}

std::string WhatIf::text() const {
  if (kind > Kind::kBuffer) return "";
  if (kind == Kind::kBuffer) return fmt::format("buffer:{}={}", index, pages);
  return fmt::format("{}:{}={}", kWhatIfNames.at(static_cast<size_t>(kind)), name, factor);
}

// Markers cost what they did, whatever becomes of the code around them.
bool WhatIf::scales(const WaitGraph::Place& place) const {
  if (place.is_profiler) return false;
  if (kind == Kind::kZone) return std::ranges::count(place.zones, name) != 0;
  if (kind == Kind::kLine) return place.short_line() == name;
  return kind == Kind::kFunction && std::ranges::any_of(place.functions, [&](const std::string& function) {
           return function == name || function.ends_with("::" + name);
         });
}

bool WhatIf::touches(const Subject& subject, const Survey& survey) const {
  if (kind == Kind::kBuffer) return index < subject.op.buffer_pages.size();
  return kind > Kind::kBuffer || std::ranges::any_of(survey.places, [&](uint32_t place) {
           return scales(subject.graph.place(place));
         });
}

void WhatIf::list_choices(const Subject& subject, const Survey& survey,
                          std::set<std::string>& choices) const {
  for (size_t i = 0; kind == Kind::kBuffer && i < subject.op.buffer_pages.size(); ++i)
    choices.insert(std::to_string(i));
  for (const uint32_t number : survey.places) {
    const WaitGraph::Place& place = subject.graph.place(number);
    if (place.is_profiler) continue;
    if (kind == Kind::kZone) choices.insert(place.zones.begin(), place.zones.end());
    if (kind == Kind::kFunction) choices.insert(place.functions.begin(), place.functions.end());
    if (kind == Kind::kLine && place.line != 0) choices.insert(place.short_line());
  }
}

}  // namespace opstamp::explain
