#include "host/render/html/html_page.hpp"

#include <algorithm>

#include "host/render/csv/csv.hpp"

namespace opstamp {
namespace {

// In JSON a "<" can stand only in a string, and without one no name can end the element.
constexpr std::string_view kEscapedLess = "\\u003c";

}  // namespace

size_t bytes_in_page(std::string_view json) {
  return json.size() + std::ranges::count(json, '<') * (kEscapedLess.size() - 1);
}

void write_html_page(const std::filesystem::path& path, std::string_view page, std::string_view json) {
  constexpr std::string_view kDataTag = R"(<script type="application/json" id="data">)";
  const size_t split = page.find(kDataTag) + kDataTag.size();
  TextFile file(path);
  file.write(page.substr(0, split));
  for (size_t at = 0; (at = json.find('<')) != std::string_view::npos; json.remove_prefix(at + 1)) {
    file.write(json.substr(0, at));
    file.write(kEscapedLess);
  }
  file.write(json);
  file.write(page.substr(split));
  file.commit();
}

}  // namespace opstamp
