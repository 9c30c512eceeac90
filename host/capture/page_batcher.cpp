#include "host/capture/page_batcher.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace opstamp {

void PageBatcher::push(uint64_t position) {
  if (depth_ < kNotedZones) open_zones_[depth_] = position;
  ++depth_;
}

void PageBatcher::track(const PageWords& page) {
  opstamp_gap gap{};
  if (page.size() * sizeof(uint32_t) < sizeof gap.page) return;
  std::memcpy(&gap, page.data(), std::min(sizeof gap, page.size() * sizeof(uint32_t)));
  if ((gap.page.extent & OPSTAMP_PAGE_FIRST) != 0) depth_ = 0;
  if ((gap.page.extent & OPSTAMP_PAGE_GAP) != 0) {
    depth_ -= std::min(depth_, gap.ends);
    const uint32_t noted = std::min<uint32_t>(gap.begins, kNotedZones);
    for (uint32_t i = 0; i < noted; ++i) push(begin_position(gap.page.sequence, i));
    depth_ += gap.begins - noted;
    return;
  }
  for (size_t index = sizeof gap.page / sizeof(uint32_t); index < page.size();) {
    const uint32_t words = opstamp_record_words(page[index]);
    if (words == 0) return;
    if (words == 1 && depth_ > 0) --depth_;
    if ((page[index] & OPSTAMP_KIND_MASK) == OPSTAMP_KIND_BEGIN)
      push(begin_position(gap.page.sequence, index));
    index += words;
  }
}

void PageBatcher::add(PageWords page) {
  if (batch_.pages.empty()) {
    batch_.depth = depth_;
    batch_.open_zones.assign(open_zones_.begin(),
                             open_zones_.begin() + std::min<size_t>(depth_, kNotedZones));
  }
  track(page);
  bytes_ += page.size() * sizeof(uint32_t);
  batch_.pages.push_back(std::move(page));
}

std::optional<PageBatch> PageBatcher::take() {
  if (batch_.pages.empty()) return std::nullopt;
  bytes_ = 0;
  return std::exchange(batch_, {batch_.where});
}

}  // namespace opstamp
