// The host's view of a frame, and of the description of a standalone buffer that frames start with.
#pragma once

#include <opstamp/frame_format.h>

#include <cstring>
#include <string>
#include <string_view>

#include "host/base/run.hpp"

namespace opstamp {

inline constexpr uint32_t kFrameMagic = OPSTAMP_FRAME_MAGIC;
inline constexpr uint32_t kSlotBytes = sizeof(opstamp_slot);

constexpr uint64_t value_of(const opstamp_wide& wide) { return uint64_t{wide.high} << 32 | wide.low; }

inline std::string name_in(const char (&name)[OPSTAMP_BUFFER_NAME_BYTES]) {
  return {name, ::strnlen(name, sizeof name)};
}

template <typename T>
std::string_view bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// What the bytes lack of it is zero.
template <typename T>
T from_bytes(std::string_view bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

// Calls visit(value) for each whole T.
template <typename T>
void each_in(std::string_view bytes, auto visit) {
  for (; bytes.size() >= sizeof(T); bytes.remove_prefix(sizeof(T))) visit(from_bytes<T>(bytes));
}

struct Frame {
  opstamp_frame header{};
  std::string_view payload;
};

// Whether the header is of a frame that this version reads, with its numbers in range.
bool is_sound(const opstamp_frame& header);

constexpr uint64_t offset_of(const opstamp_array& array, uint64_t index) {
  return array.offset + index * array.stride_bytes;
}

// The bits of the clock that a marker has.
constexpr uint32_t marker_clock_mask(const opstamp_buffer& buffer) {
  return buffer.clock_bits >= 32 ? UINT32_MAX : (1U << buffer.clock_bits) - 1;
}

// Version 2 has only the start of a description, and of a stream's state.
constexpr uint32_t state_bytes_of(const opstamp_buffer& buffer) {
  return buffer.version == 2 ? offsetof(opstamp_stream_state, launch_serial) : sizeof(opstamp_stream_state);
}
opstamp_buffer description_in(std::string_view bytes);

constexpr bool is_of_unit(const opstamp_buffer& buffer) {
  return buffer.version == OPSTAMP_UNIT_BUFFER_VERSION;
}
inline constexpr uint32_t kNewestBufferVersion = OPSTAMP_UNIT_BUFFER_VERSION;

// Whether its version is from 2 on, and its numbers are in range.
bool is_sound(const opstamp_buffer& buffer);

// Whether both are of one image's call of opstamp_start(), as far as a description can tell.
bool is_same_start(const opstamp_buffer& one, const opstamp_buffer& other);
// And of the same buffer.
bool is_same_buffer(const opstamp_buffer& one, const opstamp_buffer& other);

// The stream that holds the hart's task switches, and no markers.
constexpr bool has_switches(const opstamp_buffer& buffer, uint32_t stream) {
  return stream > 0 && stream + 1 == buffer.streams.count;
}

constexpr RiscAddress track_of_stream(uint32_t hart, const opstamp_buffer& buffer, uint32_t stream) {
  return track_of_hart(hart, buffer.level, has_switches(buffer, stream) ? 0 : stream);
}

}  // namespace opstamp
