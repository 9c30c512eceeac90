#include "host/record/runtime/faults.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"

namespace opstamp {

Injection parse_injection(std::string_view text) {
  const std::string_view name = text.substr(0, text.find('@'));
  const auto* const known = std::ranges::find(kFaultNames, name);
  if (known == kFaultNames.end()) {
    throw Error(
        fmt::format("--inject {}: unknown fault \"{}\"{}", text, name, suggestion(name, kFaultNames)));
  }
  const std::string_view digits = text.substr(std::min(text.size(), name.size() + 1));
  const uint32_t id = exact_number<uint32_t>(digits).value_or(0);
  if (id == 0) {
    throw Error(fmt::format("--inject {}: write {}@ID, with an op id from 1 to {}", text, name, UINT32_MAX));
  }
  return {static_cast<Fault>(known - kFaultNames.begin()), OpId{id}};
}

}  // namespace opstamp
