#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/text.hpp"
#include "host/render/report/layout.hpp"
#include "host/render/report/render.hpp"
#include "host/render/text/escapes.hpp"

namespace opstamp::report {
namespace {

constexpr size_t kRowPixels = 22;
constexpr size_t kLabelPixels = 480;
constexpr size_t kBarPixels = 380;
constexpr size_t kFigurePixels = 280;
constexpr size_t kLabelCharacters = 64;
constexpr std::array<std::string_view, 7> kClassicFills{"#332288", "#88ccee", "#117733", "#ddcc77",
                                                        "#cc6677", "#44aa99", "#aa4499"};

std::string_view fill_of(std::string_view category) {
  for (const auto& [name, fill] : {std::pair("Compute", "#0072b2"),
                                   {"CCL", "#cc79a7"},
                                   {"DM", "#e69f00"},
                                   {"TM", "#009e73"},
                                   {"Host", "#d55e00"}}) {
    if (category == name) return fill;
  }
  return "#888888";
}

}  // namespace

std::string render_stacked_svg(const OpReport& report, bool has_classic_colours) {
  std::string svg = fmt::format(
      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{}\" height=\"{}\" font-family=\"monospace\" "
      "font-size=\"12\">\n<rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
      "<text x=\"{}\" y=\"{}\" font-weight=\"bold\">Device time: {} µs</text>\n",
      kLabelPixels + kBarPixels + kFigurePixels, (report.stacks.size() + 2) * kRowPixels, kLabelPixels,
      kRowPixels, us_text(report.time_ns));
  size_t y = kRowPixels;
  for (const Stack& stack : report.stacks) {
    y += kRowPixels;
    const double bar =
        kBarPixels * percent_of(stack.time_ns, report.stacks.front().time_ns).value_or(0) / 100;
    const std::string device = stack.device ? fmt::format(" @{}", *stack.device) : "";
    svg += fmt::format("<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>\n", kLabelPixels - 8, y,
                       xml_text(abridged(printable(stack.name + device), kLabelCharacters)));
    svg += fmt::format("<rect x=\"{}\" y=\"{}\" width=\"{:.1f}\" height=\"16\" fill=\"{}\"/>\n", kLabelPixels,
                       y - 12, std::max(bar, 0.0),
                       has_classic_colours ? kClassicFills.at(y / kRowPixels % kClassicFills.size())
                                           : fill_of(stack.category));
    svg += fmt::format("<text x=\"{:.1f}\" y=\"{}\">{:.1f}%, {} µs, {}</text>\n", kLabelPixels + bar + 8, y,
                       stack.percent, us_text(stack.time_ns), stack.category);
  }
  return svg + "</svg>\n";
}

}  // namespace opstamp::report
