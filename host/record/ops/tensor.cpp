#include "host/record/ops/tensor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numeric>

namespace opstamp {
namespace {

uint32_t to_bits(int32_t value, DataType dtype) {
  const auto as_float = std::bit_cast<uint32_t>(static_cast<float>(value));
  if (dtype == DataType::kBfloat16) return as_float >> 16;
  return dtype == DataType::kFloat32 ? as_float : value;
}

int32_t from_bits(uint32_t bits, DataType dtype) {
  if (dtype != DataType::kBfloat16 && dtype != DataType::kFloat32) return static_cast<int32_t>(bits);
  const double value = std::bit_cast<float>(dtype == DataType::kBfloat16 ? bits << 16 : bits);
  return std::isnan(value) ? 0 : static_cast<int32_t>(std::clamp<double>(value, INT32_MIN, INT32_MAX));
}

}  // namespace

DeviceTensor::DeviceTensor(uint64_t id, TensorInfo info, Placement placement,
                           std::function<void(const DeviceTensor&)> release)
    : id_(id), info_(std::move(info)), placement_(std::move(placement)), release_(std::move(release)) {}

uint64_t DeviceTensor::elements() const {
  return std::accumulate(shape().begin(), shape().end(), uint64_t{1}, std::multiplies());
}

std::pair<CoreCoord, uint32_t> DeviceTensor::home_of(uint64_t page) const {
  const PageHome home = placement_.home_of(page);
  return {info_.memory == Memory::kDram ? dram_bank(home.core.x) : home.core,
          info_.address + home.slot * placement_.page_stride_bytes()};
}

const std::shared_ptr<const PageTable>& DeviceTensor::page_table() {
  if (page_table_) return page_table_;
  if (placement_.num_pages() > OPSTAMP_L1_BYTES / sizeof(Remote)) {
    throw Error(fmt::format("{} has {} pages, and a table of them would not fit in L1", describe(*this),
                            placement_.num_pages()));
  }
  PageTable table{static_cast<uint32_t>(placement_.page_bytes())};
  for (uint64_t page = 0; page < placement_.num_pages(); ++page) {
    const auto [node, address] = home_of(page);
    table.pages.push_back({node_of(node), address});
  }
  return page_table_ = std::make_shared<PageTable>(std::move(table));
}

void DeviceTensor::each_element(const std::function<void(uint64_t, uint64_t)>& visit) const {
  const uint64_t bytes = element_bytes(info_.spec.dtype);
  if (bytes == 0) {
    throw Error(fmt::format("the host cannot convert the {} values of {}",
                            name_in(kDataTypeNames, info_.spec.dtype), describe(*this)));
  }
  Shape index(shape().size());
  uint64_t offset = 0;
  for (uint64_t element = 0, count = elements(); element < count; ++element, offset += bytes) {
    // Neighbours in a row are neighbours in memory, to the edge of a face or a page.
    const uint64_t run = info_.spec.layout == Layout::kTile ? 16 : placement_.page_shape()[1];
    if (index.empty() || index.back() % run == 0) {
      const ElementHome home = placement_.locate(index);
      offset = home.page * placement_.page_bytes() + home.index_in_page * bytes;
    }
    visit(element, offset);
    for (size_t axis = index.size(); axis-- > 0 && ++index[axis] == shape()[axis];) index[axis] = 0;
  }
}

void DeviceTensor::write(Device& device, std::span<const int32_t> values) const {
  constexpr uint64_t kBytesBetweenFences = 64 << 10;
  const uint64_t page_bytes = placement_.page_bytes();
  std::vector<std::byte> pages(placement_.num_pages() * page_bytes);
  const DataType dtype = info_.spec.dtype;
  each_element([&](uint64_t element, uint64_t offset) {
    const uint32_t bits = to_bits(values[element], dtype);
    std::memcpy(&pages[offset], &bits, element_bytes(dtype));
  });
  for (uint64_t page = 0; page < placement_.num_pages(); ++page) {
    const auto [node, address] = home_of(page);
    device.write(node, address, std::span(pages).subspan(page * page_bytes, page_bytes));
    if ((page + 1) * page_bytes % kBytesBetweenFences < page_bytes) device.fence();
  }
  device.fence();
}

Values DeviceTensor::read(Device& device, bool is_timed) const {
  const uint64_t page_bytes = placement_.page_bytes();
  std::vector<std::byte> pages(placement_.num_pages() * page_bytes);
  std::vector<ReadRequest> requests;
  for (uint64_t page = 0; page < placement_.num_pages(); ++page) {
    const auto [node, address] = home_of(page);
    requests.push_back({node, address, std::span(pages).subspan(page * page_bytes, page_bytes)});
  }
  if (is_timed) {
    device.read(requests);
  } else {
    device.inspect(requests);
  }
  Values values(elements());
  each_element([&](uint64_t element, uint64_t offset) {
    uint32_t bits = 0;
    std::memcpy(&bits, &pages[offset], element_bytes(info_.spec.dtype));
    values[element] = from_bits(bits, info_.spec.dtype);
  });
  return values;
}

std::string describe(const DeviceTensor& tensor) {
  return fmt::format("{} [{}]", tensor.info().name, fmt::join(tensor.shape(), ", "));
}

}  // namespace opstamp
