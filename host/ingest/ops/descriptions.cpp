#include "host/ingest/ops/descriptions.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"
#include "host/ingest/csv/op_description.hpp"

namespace opstamp {
namespace {

// W takes all but the last three dimensions.
OpTensor::Sizes in_four_dimensions(const Shape& shape) {
  std::array<uint64_t, 4> sizes{1, 1, 1, 1};
  for (const uint64_t size : shape) sizes = {sizes[0] * sizes[1], sizes[2], sizes[3], size};
  return {sizes[0], sizes[1], sizes[2], sizes[3]};
}

std::vector<OpTensor> op_tensors(const std::vector<TensorInfo>& tensors, uint64_t device) {
  std::vector<OpTensor> described;
  described.reserve(tensors.size());
  for (const TensorInfo& tensor : tensors) {
    described.push_back(
        {in_four_dimensions(tensor.padded_shape), in_four_dimensions(tensor.spec.shape),
         in_capitals(name_in(kLayoutNames, tensor.spec.layout)),
         in_capitals(name_in(kDataTypeNames, tensor.spec.dtype)),
         fmt::format("DEV_{}_{}_{}", device, in_capitals(name_in(kMemoryNames, tensor.memory)),
                     memory_layout_of(tensor.spec.scheme))});
  }
  return described;
}

OpDescription description_of(const OpDetails& details, uint64_t device) {
  OpDescription description{attributes_text(details.attributes), details.fidelity,
                            op_tensors(details.inputs, device), op_tensors(details.outputs, device)};
  if (details.operations + details.moved_bytes > 0) {
    description.operations = static_cast<double>(details.operations);
    description.dram_bytes = static_cast<double>(details.dram_bytes);
  }
  return description;
}

void add_cells(const HostCells& cells, OpDescription& description) {
  std::vector<std::string> header;
  std::vector<std::string_view> row;
  for (const auto& [column, cell] : cells) {
    header.push_back(column);
    row.emplace_back(cell);
  }
  DescriptionColumns(header, false).read(row, description);
}

size_t hash_of(const OpDetails& details) {
  size_t hash = details.operations;
  const auto add = [&](size_t part) { hash = hash * 1'000'003 + part; };
  for (const Attribute& attribute : details.attributes) add(std::hash<std::string>()(attribute.value));
  for (const auto* tensors : {&details.inputs, &details.outputs}) {
    for (const TensorInfo& tensor : *tensors) {
      add(std::hash<std::string>()(tensor.name) + tensor.address);
      for (const uint64_t size : tensor.spec.shape) add(size);
    }
  }
  return hash;
}

}  // namespace

void OpDescriber::describe(size_t row, const OpDetails* details,
                           const std::shared_ptr<const HostCells>& cells) {
  const uint64_t device = details != nullptr ? ops_.device.or_zero(row) : 0;
  const size_t hash =
      (details != nullptr ? hash_of(*details) : 0) + std::hash<const HostCells*>()(cells.get()) + device;
  for (auto [entry, end] = known_.equal_range(hash); entry != end; ++entry) {
    const auto [known_device, known] = entry->second;
    const bool has_same_details =
        details != nullptr ? known->details && *known->details == *details : !known->details;
    if (has_same_details && known_device == device && known->cells == cells)
      return ops_.described_by.set(row, known);
  }
  OpDescription& description =
      ops_.descriptions.emplace_back(description_of(details != nullptr ? *details : OpDetails(), device));
  if (details != nullptr) description.details = std::make_shared<OpDetails>(*details);
  description.cells = cells;
  if (cells) add_cells(*cells, description);
  known_.emplace(hash, std::pair(device, &description));
  ops_.described_by.set(row, &description);
}

}  // namespace opstamp
