#include "host/base/graph/arguments.hpp"
#include "host/base/unicode.hpp"

namespace opstamp::graph {

std::string detail::short_name(const std::type_info& type) {
  const std::string name = demangled(type);
  const size_t scope = name.rfind("::", name.find('<'));
  return scope == std::string::npos ? name : name.substr(scope + 2);
}

std::string shortened(std::string text, size_t max_bytes) {
  if (text.size() <= max_bytes) return text;
  return std::string(first_bytes(text, max_bytes)) + "...";
}

void Argument::add_to(GraphEvent& begin) const {
  begin.arguments.push_back({std::string(name_), shortened(add_(value_, begin.tensors))});
}

}  // namespace opstamp::graph
