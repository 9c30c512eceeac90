#include "host/ingest/csv/op_description.hpp"

#include <algorithm>

#include "host/base/numbers.hpp"
#include "host/base/text.hpp"
#include "host/ingest/csv/ops_rows.hpp"

namespace opstamp {

std::optional<DescriptionColumns::Source> DescriptionColumns::source_of(std::string_view key) {
  constexpr size_t kMostTensors = 256;
  constexpr std::array<std::string_view, 4> kOpKeys{"attributes", "mathfidelity", "operations", "drambytes"};
  if (const auto* const found = std::ranges::find(kOpKeys, key); found != kOpKeys.end())
    return Source{.part = static_cast<Part>(found - kOpKeys.begin())};
  Source source{.is_output = key.starts_with("output")};
  if (!source.is_output && !key.starts_with("input")) return std::nullopt;
  key.remove_prefix(source.is_output ? 6 : 5);
  source.tensor = exact_number<size_t>(leading_digits(key)).value_or(kMostTensors);
  key.remove_prefix(leading_digits(key).size());
  if (source.tensor >= kMostTensors || key.empty()) return std::nullopt;
  source.axis = std::string_view("wzyx").find(key.front());
  if (source.axis != std::string_view::npos && (key.size() == 1 || key.substr(1) == "pad[logical]")) {
    source.part = Part::kSize;
    return source;
  }
  for (const auto& [name, part] :
       {std::pair("layout", Part::kLayout), {"datatype", Part::kType}, {"memory", Part::kMemory}}) {
    source.part = part;
    if (key == name) return source;
  }
  return std::nullopt;
}

DescriptionColumns::DescriptionColumns(std::span<const std::string> header, bool has_decimal_comma)
    : has_decimal_comma_(has_decimal_comma) {
  std::map<std::string, size_t> columns;
  for (size_t column = 0; column < header.size(); ++column)
    columns.try_emplace(column_key(header[column]), column);
  // In the order of keys, INPUT_0_W_PAD[LOGICAL] is read after the older INPUT_0_W, and so overrules it.
  for (const auto& [key, column] : columns) {
    if (const std::optional<Source> source = source_of(key)) sources_.emplace_back(*source).column = column;
  }
}

void DescriptionColumns::write_key(std::span<const std::string_view> cells, std::string& key) const {
  key.clear();
  for (const Source& source : sources_) key.append(cells[source.column]) += '\0';
}

void DescriptionColumns::read_tensor(const Source& source, std::string_view cell,
                                     OpDescription& description) {
  std::vector<OpTensor>& tensors = source.is_output ? description.outputs : description.inputs;
  tensors.resize(std::max(tensors.size(), source.tensor + 1));
  OpTensor& tensor = tensors[source.tensor];
  if (source.part == Part::kLayout) tensor.layout = in_capitals(cell);
  if (source.part == Part::kType) tensor.type = in_capitals(cell);
  if (source.part == Part::kMemory) tensor.memory = in_capitals(cell);
  if (source.part != Part::kSize) return;
  // "32[19]" is 19 padded to 32, and a spreadsheet may save 32 as 32.0 or 32,0.
  const size_t bracket = cell.find('[');
  const std::string_view logical = cell.substr(bracket + 1);
  tensor.padded.at(source.axis) = parse_count(cell.substr(0, bracket), false);
  tensor.logical.at(source.axis) = parse_count(logical.substr(0, logical.find(']')), false);
}

void DescriptionColumns::read(std::span<const std::string_view> cells, OpDescription& description) const {
  for (const Source& source : sources_) {
    const std::string_view cell = plain_name(cells[source.column]);
    if (cell.empty()) continue;
    switch (source.part) {
      case Part::kAttributes: description.attributes = cell; break;
      case Part::kFidelity: description.fidelity = cell; break;
      case Part::kOperations: description.operations = number_in(cell, has_decimal_comma_); break;
      case Part::kDramBytes: description.dram_bytes = number_in(cell, has_decimal_comma_); break;
      default: read_tensor(source, cell, description);
    }
  }
}

}  // namespace opstamp
