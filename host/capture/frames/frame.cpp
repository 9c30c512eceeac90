#include "host/capture/frames/frame.hpp"

#include <bit>
#include <tuple>

namespace opstamp {

bool is_sound(const opstamp_frame& header) {
  return header.magic == OPSTAMP_FRAME_MAGIC && header.version >= 2 &&
         header.version <= OPSTAMP_BUFFER_VERSION && header.hart < OPSTAMP_DUMP_HARTS &&
         header.level < OPSTAMP_DUMP_LEVELS && header.bytes % sizeof(uint32_t) == 0;
}

opstamp_buffer description_in(std::string_view bytes) {
  const auto buffer = from_bytes<opstamp_buffer>(bytes);
  return buffer.version == 2
             ? from_bytes<opstamp_buffer>(bytes.substr(0, offsetof(opstamp_buffer, keeps_unread)))
             : buffer;
}

bool is_sound(const opstamp_buffer& buffer) {
  const uint64_t hz = value_of(buffer.clock_hz);
  const auto fits = [&](const opstamp_array& array, uint32_t most, size_t least_stride) {
    return array.count <= most && array.stride_bytes >= least_stride &&
           offset_of(array, array.count) <= buffer.bytes;
  };
  const bool is_in_range =
      buffer.version >= 2 && buffer.version <= kNewestBufferVersion && buffer.hart < OPSTAMP_DUMP_HARTS &&
      buffer.level < OPSTAMP_DUMP_LEVELS && buffer.harts <= OPSTAMP_DUMP_HARTS && hz >= 1 &&
      hz <= kMaxClockMhz * uint64_t{1'000'000} && buffer.clock_bits >= 16 && buffer.clock_bits <= 64 &&
      buffer.site_bits >= 16 && buffer.site_bits <= 18 && buffer.bytes <= INT32_MAX &&
      buffer.streams.count >= 1 &&
      fits(buffer.streams, buffer.level == 0 ? OPSTAMP_BUFFER_TASKS + 1 : 1, state_bytes_of(buffer)) &&
      buffer.sums.count <= OPSTAMP_DUMP_MAX_SUMS;
  if (is_of_unit(buffer)) {
    return is_in_range && buffer.level == 0 && buffer.streams.count == 1 &&
           buffer.pages.stride_bytes == sizeof(uint32_t) && fits(buffer.pages, OPSTAMP_UNIT_INDEX_MASK, 0) &&
           buffer.pages.count >= OPSTAMP_UNIT_MIN_RING_WORDS &&
           buffer.pages.offset >= sizeof(opstamp_unit_buffer) + sizeof(opstamp_unit_table);
  }
  return is_in_range && fits(buffer.held, 256, sizeof(opstamp_held)) &&
         fits(buffer.summaries, UINT32_MAX, sizeof(opstamp_op_summary)) && buffer.pages.count >= 1 &&
         fits(buffer.pages, UINT32_MAX, OPSTAMP_BUFFER_MIN_PAGE_BYTES) &&
         std::has_single_bit(buffer.pages.stride_bytes) &&
         buffer.pages.stride_bytes <= OPSTAMP_BUFFER_MAX_PAGE_BYTES;
}

bool is_same_start(const opstamp_buffer& one, const opstamp_buffer& other) {
  const auto key = [](const opstamp_buffer& buffer) {
    return std::tuple(buffer.version, buffer.hart, value_of(buffer.code_address),
                      value_of(buffer.start_cycle), value_of(buffer.table_address));
  };
  return key(one) == key(other);
}

bool is_same_buffer(const opstamp_buffer& one, const opstamp_buffer& other) {
  const auto layout = [](const opstamp_buffer& buffer) {
    return bytes_of(buffer)
        .substr(0, offsetof(opstamp_buffer, stop_cause))
        .substr(offsetof(opstamp_buffer, version));
  };
  return is_same_start(one, other) && one.bytes == other.bytes && layout(one) == layout(other);
}

}  // namespace opstamp
