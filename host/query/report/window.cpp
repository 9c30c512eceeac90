#include "host/query/report/window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>

#include "host/base/error.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"

namespace opstamp::report {
namespace {

std::vector<size_t> places_of(const std::vector<Line>& ops, std::string_view name) {
  std::vector<size_t> places;
  for (size_t i = 0; i < ops.size(); ++i) {
    if (!ops[i].is_op() && ops[i].name() == name) places.push_back(i);
  }
  return places;
}

std::string list_signposts(const std::vector<Line>& ops) {
  std::map<std::string_view, size_t> counts;
  for (const Line& op : ops) {
    if (!op.is_op()) ++counts[op.name()];
  }
  std::vector<std::string> names;
  names.reserve(counts.size());
  for (const auto& [name, count] : counts)
    names.push_back(
        fmt::format("\"{}\"{}", printable(name), count > 1 ? fmt::format(" ({} times)", count) : ""));
  return names.empty() ? "it has no signposts" : fmt::format("it has {}", fmt::join(names, ", "));
}

// Without #N, the first occurrence from row `from` on.
size_t find_signpost(const std::vector<Line>& ops, std::string_view wanted, size_t from) {
  std::vector<size_t> places = places_of(ops, wanted);
  if (const size_t hash = wanted.rfind('#'); places.empty() && hash != std::string_view::npos) {
    const std::vector<size_t> all = places_of(ops, wanted.substr(0, hash));
    const uint64_t occurrence = exact_number<uint64_t>(wanted.substr(hash + 1)).value_or(0);
    if (occurrence >= 1 && occurrence <= all.size()) places.push_back(all[occurrence - 1]);
  }
  if (places.empty())
    throw Error(fmt::format("there is no signpost \"{}\"; {}", printable(wanted), list_signposts(ops)));
  const auto place = std::ranges::lower_bound(places, from);
  if (place == places.end()) {
    throw Error(fmt::format("the window is empty: no signpost \"{}\" comes after its start; {}",
                            printable(wanted), list_signposts(ops)));
  }
  return *place;
}

std::string cut_after_last_signpost(std::vector<Line>& ops) {
  const auto last = std::find_if_not(ops.rbegin(), ops.rend(), std::mem_fn(&Line::is_op));
  if (last == ops.rend()) return "the whole file";
  const std::string name = printable(last->name());
  if (last == ops.rbegin())
    return fmt::format("the whole file, as no op follows the last signpost, \"{}\"", name);
  ops.erase(ops.begin(), last.base() - 1);
  return fmt::format("after the last signpost, \"{}\"", name);
}

}  // namespace

std::string cut_window(std::vector<Line>& ops, const WindowOptions& options) {
  if (options.ignores_signposts) return "the whole file";
  if (!options.start && !options.end) {
    const bool opens_whole = !ops.empty() && ops.front().ops->opens_whole;
    return opens_whole ? "the whole file" : cut_after_last_signpost(ops);
  }
  std::vector<std::string> words;
  size_t first = 0;
  if (options.start) {
    first = find_signpost(ops, *options.start, 0);
    words.push_back(fmt::format("after \"{}\"", printable(*options.start)));
  }
  if (options.end) {
    ops.resize(find_signpost(ops, *options.end, options.start ? first + 1 : 0) + 1);
    words.push_back(fmt::format("before \"{}\"", printable(*options.end)));
  }
  ops.erase(ops.begin(), ops.begin() + static_cast<std::ptrdiff_t>(first));
  return fmt::format("{}", fmt::join(words, " and "));
}

IdRange parse_id_range(std::string_view text) {
  const size_t dash = text.find('-');
  if (dash != std::string_view::npos && text.size() > 1) {
    const Count first = dash == 0 ? 0 : exact_number<uint64_t>(text.substr(0, dash));
    const Count last = dash + 1 == text.size() ? UINT64_MAX : exact_number<uint64_t>(text.substr(dash + 1));
    if (first && last && *first <= *last) return {*first, *last};
  }
  throw Error(
      fmt::format("--id-range: \"{}\" is not a rising range such as 5-10, 5- or -10", printable(text)));
}

}  // namespace opstamp::report
