#include "host/query/ops/op_arguments.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "host/base/numbers.hpp"
#include "host/ingest/csv/attributes.hpp"

namespace opstamp {
namespace {

using OpArguments = std::vector<OpArgument>;

OpArgument typed_argument(std::string name, std::string_view text) {
  return {std::move(name), std::string(text), exact_number<double>(text)};
}

OpArguments attributes_of(const OpDescription& description) {
  OpArguments arguments;
  for (const Attribute& attribute :
       description.details ? description.details->attributes : parse_attributes(description.attributes))
    arguments.push_back(typed_argument(attribute.name, attribute.value));
  return arguments;
}

// A capture holds them only in the op graph, as "[3, 5000]". Of a list that was cut short, the whole ones
// count.
OpArguments kernel_arguments(const OpCall& call) {
  OpArguments arguments;
  for (size_t i = 0; i < call.arguments.size(); i += 2) {
    std::string_view rest = *call.arguments[i + 1];
    if (*call.arguments[i] != "args") continue;
    for (size_t end = 0; (end = rest.find_first_of(",]")) != std::string_view::npos;
         rest.remove_prefix(end + 1)) {
      if (end > 1)
        arguments.push_back(typed_argument(fmt::format("arg{}", arguments.size()), rest.substr(1, end - 1)));
    }
  }
  return arguments;
}

}  // namespace

void each_argument(const Ops& ops, const std::function<void(size_t row, const OpArgument&)>& take) {
  // Repeats of an op share their description and their call's list, so each is parsed once.
  std::unordered_map<const void*, OpArguments> parsed;
  for (size_t row = 0; row < ops.size(); ++row) {
    const auto give = [&](const void* key, auto parse) {
      const auto [entry, is_new] = parsed.try_emplace(key);
      if (is_new) entry->second = parse();
      for (const OpArgument& argument : entry->second) take(row, argument);
    };
    give(&ops.description(row), [&] { return attributes_of(ops.description(row)); });
    if (const auto call = ops.calls.find(ops.serial.or_zero(row), static_cast<OpId>(ops.op_id.or_zero(row))))
      give(static_cast<const void*>(ops.calls[*call].arguments.data()),
           [&] { return kernel_arguments(ops.calls[*call]); });
  }
}

}  // namespace opstamp
