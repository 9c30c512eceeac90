#include "host/render/html/tensor_json.hpp"

#include <algorithm>

#include "host/base/error.hpp"
#include "host/base/tensor/placement.hpp"

namespace opstamp::page {
namespace {

constexpr uint64_t kMaxMapSide = 64;
constexpr uint64_t kListedPages = 64;
constexpr uint64_t kSearchedSlots = 4096;

Json holders_json(const Placement& placement) {
  Json holders = Json::array();
  for (const CoreCoord core : placement.cores()) {
    Json pages = Json::array();
    const uint64_t slots = std::min(placement.slots_per_core(), kSearchedSlots);
    for (uint64_t slot = 0; slot < slots && pages.size() < kListedPages; ++slot) {
      if (const std::optional<uint64_t> page = placement.page_at(core, slot)) pages.push_back(*page);
    }
    holders.push_back({{"x", core.x}, {"y", core.y}, {"count", placement.pages_on(core)}, {"first", pages}});
  }
  return holders;
}

Json map_json(const Placement& placement) {
  const uint64_t rows = placement.physical_shape()[0] / placement.page_shape()[0];
  const uint64_t columns = placement.physical_shape()[1] / placement.page_shape()[1];
  const auto step_for = [](uint64_t pages) {
    return std::max<uint64_t>(1, (pages + kMaxMapSide - 1) / kMaxMapSide);
  };
  const std::vector<CoreCoord>& cores = placement.cores();
  Json owners = Json::array();
  for (uint64_t row = 0; row < rows; row += step_for(rows)) {
    for (uint64_t column = 0; column < columns; column += step_for(columns))
      owners.push_back(std::ranges::find(cores, placement.home_of(row * columns + column).core) -
                       cores.begin());
  }
  return {{"rows", rows},
          {"columns", columns},
          {"rowStep", step_for(rows)},
          {"columnStep", step_for(columns)},
          {"page", placement.page_shape()},
          {"shard", or_null(placement.shard_shape())},
          {"holders", holders_json(placement)},
          {"owners", owners}};
}

}  // namespace

Json tensor_json(const TensorInfo& tensor) {
  const TensorSpec& spec = tensor.spec;
  Json json{{"shape", spec.shape},
            {"dtype", name_in(kDataTypeNames, spec.dtype)},
            {"layout", name_in(kLayoutNames, spec.layout)},
            {"scheme", name_in(kSchemeNames, spec.scheme)},
            {"memory", name_in(kMemoryNames, tensor.memory)}};
  try {
    json["map"] = map_json(Placement(spec));
  } catch (const Error& error) {
    json["problem"] = error.what();
  }
  return json;
}

}  // namespace opstamp::page
