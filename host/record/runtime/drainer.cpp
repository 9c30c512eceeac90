#include "host/record/runtime/drainer.hpp"

#include <algorithm>

namespace opstamp {
namespace {

constexpr size_t kWitnessBatchMarkers = 1024;
// Reading this much takes longer than a trip to the device and back, so the link is what limits the drain.
constexpr size_t kBehindBytes = 12 * 1024;
// Between these the driver looks for finished launches, traps and Ctrl-C.
constexpr size_t kMostRounds = 16;

// Those that have a ring.
std::span<const Risc> riscs_of(CoreCoord tile) {
  return std::span(kRiscs).first(tile == kDispatchCore ? 1 : kRiscs.size());
}

}  // namespace

Drainer::Drainer(Device& device, uint16_t index, const L1Layout& layout, OnFull on_full,
                 CaptureWriter& capture, Witness* witness)
    : device_(device), capture_(capture), witness_(witness) {
  for (const CoreCoord& core : tiles_of(device.chip())) {
    for (const Risc risc : kRiscs) {
      const RiscAddress where{index, core, risc};
      const RingShape shape{layout.buffer(risc), layout.page_bytes(), layout.pages(),
                            core == kDispatchCore ? OnFull::kStall : on_full};
      using Reader = decltype(Stream::reader);
      streams_.push_back(
          {where, layout.stamp() == Stamp::kUnit ? Reader(UnitReader(shape)) : Reader(RingReader(shape)),
           PageBatcher(where), std::nullopt});
    }
  }
}

Drainer::Stream& Drainer::stream_of(CoreCoord core, Risc risc) {
  return streams_[index_of(core, device_.chip()) * kRiscs.size() + index_of(risc)];
}

bool Drainer::drain(std::span<const TileRings> tiles, std::span<const HaltedRisc> halted) {
  std::vector<TileRings> states(tiles.begin(), tiles.end());
  return finish(read_round(states, halted, {}));
}

bool Drainer::drain_until_caught_up(std::span<const TileRings> tiles,
                                    std::span<const LaunchProgress> progress) {
  std::vector<TileRings> states(tiles.begin(), tiles.end());
  std::vector<LaunchProgress> newer(progress.begin(), progress.end());
  Round all;
  for (size_t round = 0; round < kMostRounds; ++round) {
    const Round done = read_round(states, {}, newer);
    all.wrote |= done.wrote;
    all.is_behind |= done.is_behind;
    if (!done.is_behind ||
        !std::ranges::equal(progress, newer, {}, &LaunchProgress::done, &LaunchProgress::done))
      break;
  }
  return finish(all);
}

bool Drainer::finish(Round all) {
  if (all.wrote) {
    device_.fence();
    for (Stream& stream : streams_) stream.unfenced_tail.reset();
  }
  if (all.is_behind) caught_up_cycle_ = device_.now_cycles();
  return all.wrote;
}

Drainer::Round Drainer::read_round(std::span<TileRings> tiles, std::span<const HaltedRisc> halted,
                                   std::span<LaunchProgress> progress) {
  std::vector<ReadRequest> requests;
  std::vector<bool> has_pages;
  size_t bytes = 0;
  for (const TileRings& tile : tiles) {
    const size_t earlier = requests.size();
    for (const Risc risc : riscs_of(tile.core)) {
      const auto plan = [&](auto& reader) { return reader.plan(tile.rings[index_of(risc)], tile.when); };
      for (const RingReader::Read& read : std::visit(plan, stream_of(tile.core, risc).reader)) {
        requests.push_back({tile.core, read.address, read.into});
        bytes += read.into.size();
      }
    }
    has_pages.push_back(requests.size() > earlier);
  }
  // The states come last, so that they are fresh enough to plan another round from.
  Round round{.is_behind = bytes >= kBehindBytes};
  for (size_t i = 0; i < tiles.size(); ++i) {
    const CoreCoord core = tiles[i].core;
    if (round.is_behind && !progress.empty() && core != kDispatchCore)
      requests.push_back({core, OPSTAMP_MAILBOX_ADDRESS(progress),
                          writable_bytes_of(progress[index_of(core, device_.chip())])});
    if (has_pages[i] || round.is_behind)
      requests.push_back({core, OPSTAMP_MAILBOX_ADDRESS(rings), writable_bytes_of(tiles[i].rings)});
  }
  if (!requests.empty()) device_.read(requests);
  for (const TileRings& tile : tiles) {
    for (const Risc risc : riscs_of(tile.core))
      round.wrote |= collect(stream_of(tile.core, risc), tile.rings[index_of(risc)], halted);
  }
  return round;
}

bool Drainer::collect(Stream& stream, const opstamp_ring& state, std::span<const HaltedRisc> halted) {
  const RiscAddress& where = stream.where;
  const auto stopped = std::ranges::find_if(
      halted, [&](const HaltedRisc& risc) { return risc.core == where.core && risc.risc == where.risc; });
  std::optional<RingReader::Halt> halt;
  if (stopped != halted.end()) halt = {stopped->tp, device_.now_cycles()};
  for (PageWords& page :
       std::visit([&](auto& reader) { return reader.collect(state, halt); }, stream.reader)) {
    stream.batcher.add(std::move(page));
    if (stream.batcher.is_full()) flush(stream);
  }
  if (witness_ != nullptr && witness_->waiting_markers(where.core, where.risc) >= kWitnessBatchMarkers)
    flush(stream);
  // This also mends a tail that the kernel wrote over.
  const uint32_t tail = std::visit([](const auto& reader) { return reader.tail(); }, stream.reader);
  if (state.tail == tail) return false;
  // Unfenced writes land in any order, so the last one must have landed before the next is sent.
  if (stream.unfenced_tail && *stream.unfenced_tail != state.tail) return false;
  stream.unfenced_tail = tail;
  device_.write(where.core,
                OPSTAMP_MAILBOX_ADDRESS(rings[0].tail) + index_of(where.risc) * sizeof(opstamp_ring),
                bytes_of(tail));
  return true;
}

void Drainer::flush(Stream& stream) {
  if (witness_ != nullptr) {
    const std::vector<Witnessed> seen = witness_->take_markers(stream.where.core, stream.where.risc);
    for (size_t first = 0; first < seen.size(); first += kWitnessBatchMarkers) {
      const size_t end = std::min(seen.size(), first + kWitnessBatchMarkers);
      capture_.write(WitnessBatch{stream.where, {seen.begin() + first, seen.begin() + end}});
    }
  }
  if (std::optional<PageBatch> batch = stream.batcher.take()) capture_.write(std::move(*batch));
}

void Drainer::flush(std::span<const CoreCoord> cores) {
  for (const CoreCoord& core : cores) {
    for (const Risc risc : kRiscs) flush(stream_of(core, risc));
  }
}

}  // namespace opstamp
