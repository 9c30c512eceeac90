// Decides when each of the host's posted writes lands. It knows nothing of what they land in.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "sim/random.hpp"

namespace opstamp::sim {

inline constexpr uint32_t kPieceBytes = 16;
inline constexpr uint32_t kLinkBytesPerCycle = 32;

// The part of a write that lies in one aligned 16 bytes. It lands whole.
struct Piece {
  size_t tile = 0;
  uint32_t offset = 0;  // in L1
  uint32_t size = 0;
  std::array<std::byte, kPieceBytes> bytes{};
  uint64_t write = 0;  // counts the host's writes
  uint64_t landing_cycle = 0;
  bool overtaken = false;
};

class HostLink {
 public:
  explicit HostLink(uint64_t seed) : random_(seed) {}

  // One way, drawn afresh for each trip.
  uint64_t latency_cycles();

  void post(size_t tile, uint32_t offset, std::span<const std::byte> bytes);

  // Sends what was posted since the last send. Each tile's newest write goes first, and holds back every
  // pending piece for that tile which no write has overtaken before.
  void send_unfenced(uint64_t now);

  // Sends every pending piece, in random order. Returns the cycle by which all have landed.
  uint64_t send_fenced(uint64_t now);

  // Removes the next piece to land, if it has been sent and lands by `cycle`.
  std::optional<Piece> take_landed(uint64_t cycle);

  uint64_t next_landing_cycle() const {
    return in_flight_.empty() ? UINT64_MAX : in_flight_.front().landing_cycle;
  }

  bool empty() const { return posted_.empty() && in_flight_.empty(); }

 private:
  uint64_t schedule_shuffled(std::vector<Piece*> pieces, uint64_t first_cycle);
  void order_in_flight();

  Random random_;
  uint64_t writes_ = 0;
  uint64_t free_cycle_ = 0;  // until when the newest writes keep the link busy
  std::vector<Piece> posted_;
  std::deque<Piece> in_flight_;  // in landing order
};

}  // namespace opstamp::sim
