#include "sim/host_link.hpp"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

namespace opstamp::sim {
namespace {

constexpr uint64_t kMinLatencyCycles = 96;
constexpr uint64_t kMaxLatencyCycles = 104;
constexpr uint64_t kOvertakenCycles = 600;
constexpr uint64_t kPiecesPerCycle = kLinkBytesPerCycle / kPieceBytes;

}  // namespace

uint64_t HostLink::latency_cycles() {
  return kMinLatencyCycles + random_.below(kMaxLatencyCycles - kMinLatencyCycles + 1);
}

void HostLink::post(size_t tile, uint32_t offset, std::span<const std::byte> bytes) {
  ++writes_;
  while (!bytes.empty()) {
    const uint32_t size = std::min<size_t>(bytes.size(), kPieceBytes - offset % kPieceBytes);
    Piece& piece =
        posted_.emplace_back(Piece{.tile = tile, .offset = offset, .size = size, .write = writes_});
    std::copy_n(bytes.begin(), size, piece.bytes.begin());
    offset += size;
    bytes = bytes.subspan(size);
  }
}

void HostLink::send_unfenced(uint64_t now) {
  if (posted_.empty()) return;
  std::map<size_t, uint64_t> newest_write;
  for (const Piece& piece : posted_) newest_write[piece.tile] = piece.write;
  in_flight_.insert(in_flight_.end(), posted_.begin(), posted_.end());
  posted_.clear();

  std::vector<Piece*> newest;
  std::vector<Piece*> older;
  for (Piece& piece : in_flight_) {
    const auto found = newest_write.find(piece.tile);
    if (found == newest_write.end() || piece.overtaken) continue;
    piece.overtaken = piece.write != found->second;
    (piece.overtaken ? older : newest).push_back(&piece);
  }
  free_cycle_ = schedule_shuffled(std::move(newest), std::max(now + latency_cycles(), free_cycle_));
  schedule_shuffled(std::move(older), free_cycle_ + kOvertakenCycles);
  order_in_flight();
}

uint64_t HostLink::send_fenced(uint64_t now) {
  in_flight_.insert(in_flight_.end(), posted_.begin(), posted_.end());
  posted_.clear();
  std::vector<Piece*> pieces;
  pieces.reserve(in_flight_.size());
  for (Piece& piece : in_flight_) pieces.push_back(&piece);
  free_cycle_ = schedule_shuffled(std::move(pieces), now + latency_cycles());
  order_in_flight();
  return free_cycle_;
}

std::optional<Piece> HostLink::take_landed(uint64_t cycle) {
  if (in_flight_.empty() || in_flight_.front().landing_cycle > cycle) return std::nullopt;
  const Piece piece = in_flight_.front();
  in_flight_.pop_front();
  return piece;
}

// Returns the first cycle after the last landing.
uint64_t HostLink::schedule_shuffled(std::vector<Piece*> pieces, uint64_t first_cycle) {
  random_.shuffle(pieces);
  for (size_t i = 0; i < pieces.size(); ++i) pieces[i]->landing_cycle = first_cycle + i / kPiecesPerCycle;
  return first_cycle + (pieces.size() + kPiecesPerCycle - 1) / kPiecesPerCycle;
}

// A piece pushes earlier ones for the same 16 bytes ahead of it. Both sorts have unique keys, so every
// standard library gives the same order.
void HostLink::order_in_flight() {
  std::sort(in_flight_.begin(), in_flight_.end(), [](const Piece& a, const Piece& b) {
    return std::tie(a.write, a.offset) > std::tie(b.write, b.offset);
  });
  std::unordered_map<uint64_t, uint64_t> deadlines;
  for (Piece& piece : in_flight_) {
    const uint64_t place = uint64_t{piece.tile} << 32 | piece.offset / kPieceBytes;
    uint64_t& deadline = deadlines.try_emplace(place, piece.landing_cycle).first->second;
    piece.landing_cycle = deadline = std::min(deadline, piece.landing_cycle);
  }
  std::sort(in_flight_.begin(), in_flight_.end(), [](const Piece& a, const Piece& b) {
    return std::tie(a.landing_cycle, a.write, a.offset) < std::tie(b.landing_cycle, b.write, b.offset);
  });
}

}  // namespace opstamp::sim
