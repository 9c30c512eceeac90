// The readers of tensor specs, and the placement of whatever they accept. The input is read as JSON, and
// as the values of the flags, one on each line.
#include <cstdlib>
#include <sstream>

#include "host/base/tensor/request.hpp"
#include "host/render/placement/placement_json.hpp"
#include "host/render/placement/placement_map.hpp"

namespace opstamp {
namespace {

PlacementFlags flags_from(std::string_view text) {
  PlacementFlags flags;
  std::istringstream lines{std::string(text)};
  std::string line;
  for (auto* flag : {&flags.shape, &flags.dtype, &flags.layout, &flags.tile, &flags.scheme, &flags.grid,
                     &flags.orientation, &flags.shard_shape, &flags.shard_align, &flags.distribution,
                     &flags.dims, &flags.memory_alignment}) {
    if (std::getline(lines, line) && !line.empty()) *flag = line;
  }
  for (auto* list : {&flags.rectangles, &flags.elements}) {
    if (std::getline(lines, line) && !line.empty()) list->push_back(line);
  }
  return flags;
}

void check_last_element(const Placement& placement) {
  Shape index = placement.spec().shape;
  for (uint64_t& entry : index) --entry;
  const ElementHome found = placement.locate(index);
  if (placement.element_at(found.page, found.index_in_page) != index) std::abort();
  if (placement.page_at(found.home.core, found.home.slot) != found.page) std::abort();
}

void check_request(const PlacementRequest& request) {
  const Placement placement(request.spec);
  uint64_t pages = 0;
  for (const CoreCoord core : placement.cores()) pages += placement.pages_on(core);
  if (pages != placement.num_pages()) std::abort();
  if (pages > 0) check_last_element(placement);
  render_placement_map(placement, request.elements);
  if (placement.device_pages() < 1000) render_placement_json(placement, request.elements);
}

template <typename Parse>
void check_or_refuse(Parse parse) {
  try {
    check_request(parse());
  } catch (const InvalidSpec&) {
    // Refusal is an answer.
  }
}

}  // namespace
}  // namespace opstamp

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view text(data, size);
  opstamp::check_or_refuse([&] { return opstamp::parse_placement_json(text); });
  opstamp::check_or_refuse([&] { return opstamp::parse_placement_flags(opstamp::flags_from(text)); });
  return 0;
}
