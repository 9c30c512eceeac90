// A standalone buffer in memory that stands still while it is read. It trusts only the description.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "host/capture/frames/frame.hpp"

namespace opstamp {

struct PoolPage {
  opstamp_pool_page header{};
  uint32_t offset = 0;

  uint32_t stream() const { return OPSTAMP_PAGE_STREAM(header.state); }
  uint32_t first_slot() const { return offset + sizeof header; }
};

class PoolView {
 public:
  // The offset is in the buffer. Returns false if not all of those bytes are there.
  using Read = std::function<bool(uint64_t offset, void* into, size_t bytes)>;

  // Both must outlast it, and the description must be sound.
  PoolView(const opstamp_buffer& description, const Read& read) : buffer(description), read_(read) {}

  template <typename T>
  std::optional<T> at(uint64_t offset, size_t bytes = sizeof(T)) const {
    T value{};
    return read_(offset, &value, bytes) ? std::optional(value) : std::nullopt;
  }
  bool read(uint64_t offset, void* into, size_t bytes) const { return read_(offset, into, bytes); }

  opstamp_stream_state state(uint32_t stream) const;
  // The offset of its cursor, or of where that was when it last recorded.
  std::optional<uint32_t> cursor_in(const opstamp_stream_state& state) const;

  uint32_t page_of(uint32_t offset) const {
    return (offset - buffer.pages.offset) / buffer.pages.stride_bytes;
  }
  uint32_t edge_of(const PoolPage& page) const {
    return page.offset + buffer.pages.stride_bytes - kSlotBytes;
  }
  bool holds(const PoolPage& page, std::optional<uint32_t> offset) const {
    return offset && *offset - page.offset < buffer.pages.stride_bytes;
  }
  // Nothing unless it is there to its end.
  std::optional<PoolPage> page(uint32_t index) const;
  // As far as they are there. They are read once.
  const std::vector<PoolPage>& pages() const;

  // The stream's begins that the ring has gone around, and those that it is about to.
  std::vector<opstamp_held> held_begins(uint32_t stream) const;
  // Its totals that are still in their slots.
  std::vector<opstamp_unwritten_sum> unwritten_sums(uint32_t stream) const;

  const opstamp_buffer& buffer;

 private:
  uint32_t first_unwritten(const PoolPage& page) const;

  const Read& read_;
  mutable std::optional<std::vector<PoolPage>> pages_;
};

}  // namespace opstamp
