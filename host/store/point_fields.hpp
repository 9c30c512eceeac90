// What a data marker's value says, where it holds more than one number.
#pragma once

#include <optional>
#include <vector>

#include "host/base/sites.hpp"

namespace opstamp {

// A hardware counter counted `value` while the clock ran for `reference_cycles`.
struct CounterReading {
  uint32_t value = 0;
  uint32_t reference_cycles = 0;

  static CounterReading unpack(uint64_t packed) {
    return {static_cast<uint32_t>(packed), static_cast<uint32_t>(packed >> 32)};
  }
  uint64_t pack() const { return uint64_t{reference_cycles} << 32 | value; }
};

// A transfer of our DMA engine, or any event on tt-metal's NoC. What it does not state is absent.
struct Transfer {
  std::optional<CoreCoord> peer;
  std::optional<CoreCoord> last_peer;  // of a multicast, the rectangle's other corner
  std::optional<uint32_t> dram_bank;
  std::optional<uint32_t> bytes;  // tt-metal rounds them up to 32
  std::optional<uint32_t> noc;
  std::optional<uint32_t> virtual_channel;
};

// The timer ids that mark them in tt-metal's log, where they have no names.
inline constexpr uint32_t kCounterTimer = 9090;
inline constexpr uint32_t kNocTimer = 12345;

// tt-metal's name for the type of that event, or none if it is not known.
std::optional<std::string_view> noc_event_name(uint64_t value);

bool is_transfer(const Site& site);
// The site must be a transfer's.
Transfer transfer_of(const Site& site, uint64_t value);

// A counter's count, a NoC event's bytes, or else the value itself.
uint64_t shown_value(const Site& site, uint64_t value);

struct PointField {
  std::string_view name;  // it needs no escaping
  uint64_t value = 0;
};

// Empty for a plain number.
std::vector<PointField> fields_of(const Site& site, uint64_t value);

}  // namespace opstamp
