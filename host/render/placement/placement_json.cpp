#include "host/render/placement/placement_json.hpp"

#include <fmt/format.h>

namespace opstamp {
namespace {

std::string number_or_null(const std::optional<uint64_t>& number) {
  return number ? std::to_string(*number) : "null";
}

std::string core_as_json(CoreCoord core) { return fmt::format("[{}, {}]", core.x, core.y); }

template <typename Items, typename Render>
std::string list_as_json(const Items& items, Render render) {
  std::string text = "[";
  for (const auto& item : items) {
    if (text.size() > 1) text += ", ";
    text += render(item);
  }
  return text + "]";
}

std::string slots_as_json(const Placement& placement, CoreCoord core) {
  std::vector<std::optional<uint64_t>> pages(placement.slots_per_core());
  for (uint64_t slot = 0; slot < pages.size(); ++slot) pages[slot] = placement.page_at(core, slot);
  return list_as_json(pages, number_or_null);
}

std::string element_as_json(const ElementHome& element) {
  return fmt::format(R"({{"page": {}, "shard": {}, "core": {}, "slot": {}}})", element.page,
                     number_or_null(element.home.shard), core_as_json(element.home.core), element.home.slot);
}

}  // namespace

std::string render_placement_json(const Placement& placement, std::span<const Shape> elements) {
  std::string text;
  const auto add = [&](std::string_view key, const auto& value) {
    text += fmt::format("{}\n  \"{}\": {}", text.empty() ? '{' : ',', key, value);
  };
  const std::optional<Shape>& shard_shape = placement.shard_shape();
  add("padded_shape", shape_text(placement.padded_shape()));
  add("physical_shape", shape_text(placement.physical_shape()));
  add("page_shape", shape_text(placement.page_shape()));
  add("page_bytes", placement.page_bytes());
  add("num_pages", placement.num_pages());
  add("shard_shape", shard_shape ? shape_text(*shard_shape) : "null");
  add("num_shards", number_or_null(placement.num_shards()));
  add("core_order", list_as_json(placement.core_order(), core_as_json));
  add("shards_per_core", list_as_json(placement.core_order(), [&](CoreCoord core) {
        return std::to_string(placement.shards_on(core));
      }));
  add("cores", list_as_json(placement.cores(), core_as_json));
  add("num_cores_used", placement.cores().size());
  add("device_pages", placement.device_pages());
  add("bytes_per_core", placement.bytes_per_core());
  add("elements",
      list_as_json(elements, [&](const Shape& index) { return element_as_json(placement.locate(index)); }));
  if (placement.device_pages() <= kMaxListedSlots) {
    add("pages",
        list_as_json(placement.cores(), [&](CoreCoord core) { return slots_as_json(placement, core); }));
  }
  return text + "\n}\n";
}

}  // namespace opstamp
