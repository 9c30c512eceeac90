#include "host/record/runtime/command_builder.hpp"

#include <algorithm>
#include <cstring>

#include "host/record/runtime/resources.hpp"

namespace opstamp {
namespace {

// Room is left for this much of circular buffers, so that a larger need seldom makes the dispatcher wait.
constexpr uint64_t kUsualBufferBytes = 64 << 10;
// The rest of L1 is left to tensors, unless one program needs it.
constexpr uint64_t kUsualAreaBytes = 384 << 10;

TileMask mask_of(std::span<const CoreCoord> cores) {
  TileMask mask = 0;
  for (const CoreCoord& core : cores) mask |= TileMask{1} << (core.y * kMaxGridSide + core.x);
  return mask;
}

void append_command(Command command, std::span<const std::byte> payload, Commands& out) {
  command.bytes = sizeof command + in_cache_lines(payload.size());
  out.push_back(command);
  const size_t first = out.size();
  out.resize(first + command.bytes / sizeof command - 1);
  std::memcpy(static_cast<void*>(&out[first]), payload.data(), payload.size());
}

void append_write(TileMask tiles, uint32_t address, std::span<const std::byte> bytes, Commands& out) {
  for (uint32_t done = 0; done < bytes.size() && tiles != 0; done += kMaxPayloadBytes) {
    const uint32_t size = std::min<size_t>(kMaxPayloadBytes, bytes.size() - done);
    append_command({.kind = Command::kWrite, .tiles = tiles, .address = address + done, .size = size},
                   bytes.subspan(done, size), out);
  }
}

TileMask tiles_to_wait_for(const LaunchOrder& order, const std::vector<const LaunchOrder*>& earlier) {
  const TileMask own = mask_of(order.launch.cores);
  const auto& tensors = order.program->tensors;
  TileMask waits = own;
  for (const LaunchOrder* other : earlier) {
    const TileMask theirs = mask_of(other->launch.cores);
    if ((own & theirs) != 0 || std::ranges::find_first_of(tensors, other->program->tensors) != tensors.end())
      waits |= theirs;
  }
  return waits;
}

}  // namespace

void CommandBuilder::forget_l1() {
  resident_.clear();
  buffer_room_bytes_ = 0;
  next_ = base_;
  end_ = 0;
}

L1Layout::Placement CommandBuilder::place(const LaunchOrder& order, Commands& out) {
  const Program& program = *order.program;
  if (!uses_cache_) resident_.clear();
  const auto new_bytes = [&] {
    uint64_t bytes = resource_bytes(program);
    for (size_t risc = 0; risc < kRiscs.size(); ++risc) {
      if (program.kernels[risc] && !resident_.contains({order.launch.images[risc], risc}))
        bytes += in_cache_lines(program.kernels[risc]->l1_bytes);
    }
    return bytes;
  };
  const uint64_t buffer_bytes = circular_buffer_bytes(program);
  const uint64_t limit =
      std::min<uint64_t>(program.l1_limit, std::max<uint64_t>(base_ + kUsualAreaBytes, end_));
  if (next_ == base_ || buffer_bytes > buffer_room_bytes_ || next_ + new_bytes() > limit) {
    out.push_back({.kind = Command::kWait});
    resident_.clear();
    const uint64_t spare_bytes = program.l1_limit - base_ - new_bytes();
    buffer_room_bytes_ = std::max(buffer_bytes, spare_bytes >= 2 * kUsualBufferBytes ? kUsualBufferBytes : 0);
    next_ = base_ + buffer_room_bytes_;
  }
  L1Layout::Placement placement{.circular_buffers = base_};
  const TileMask tiles = mask_of(order.launch.cores);
  for (size_t risc = 0; risc < kRiscs.size(); ++risc) {
    if (!program.kernels[risc]) continue;
    const auto [entry, is_new] = resident_.try_emplace({order.launch.images[risc], risc}, Resident{next_});
    if (is_new) next_ += in_cache_lines(program.kernels[risc]->l1_bytes);
    Resident& kernel = entry->second;
    append_write(tiles & ~kernel.tiles, kernel.address, program.kernels[risc]->bytes, out);
    kernel.tiles |= tiles;
    placement.kernels[risc] = kernel.address;
  }
  placement.resources = next_;
  next_ += resource_bytes(program);
  end_ = std::max(end_, next_);
  return placement;
}

CommandBuilder::Sequence CommandBuilder::sequence_for(const LaunchOrder& order) const {
  Sequence sequence{order.program, {}, message_for(order, {})};
  const std::span cores(order.launch.cores);
  const size_t alike = order.program->core_args.empty() ? cores.size() : 1;
  for (size_t first = 0; first < cores.size(); first += alike) {
    const std::vector<uint32_t> words = resources_for(*order.program, cores[first], base_);
    append_write(mask_of(cores.subspan(first, alike)), 0, std::as_bytes(std::span(words)),
                 sequence.resources);
  }
  return sequence;
}

const CommandBuilder::Sequence& CommandBuilder::cached_sequence(const LaunchOrder& order) {
  const auto [entry, is_new] = sequences_.try_emplace(order.launch.program_hash);
  Sequence& cached = entry->second;
  if (is_new || !uses_cache_) return cached = sequence_for(order);
  // Arguments and addresses are no part of the hash.
  const Program& program = *order.program;
  if (program.args != cached.program->args || program.core_args != cached.program->core_args ||
      program.tensors != cached.program->tensors) {
    cached.resources = sequence_for(order).resources;
    cached.program = order.program;
  }
  return cached;
}

void CommandBuilder::append(const LaunchOrder& order, const std::vector<const LaunchOrder*>& earlier,
                            Commands& out) {
  const Launch& launch = order.launch;
  const Sequence& sequence = cached_sequence(order);
  for (uint32_t sent = 0; sent < order.sends(); ++sent) {
    const L1Layout::Placement placement = place(order, out);
    const size_t first = out.size();
    out.insert(out.end(), sequence.resources.begin(), sequence.resources.end());
    for (size_t i = first; i < out.size(); i += out[i].bytes / sizeof(Command))
      out[i].address += placement.resources;

    LaunchMessage message = sequence.message;
    if (!order.faults.contains(Fault::kUnpatchedCache)) message.op_id = launch.op_id;
    message.trace_id = launch.trace_id;
    message.replay = launch.replay;
    message.resources = placement.resources;
    for (size_t risc = 0; risc < kRiscs.size(); ++risc)
      message.kernels[risc] = {placement.kernels[risc], launch.images[risc]};
    inject_into(message, order, device_);
    append_command({.kind = Command::kLaunch,
                    .tiles = mask_of(launch.cores),
                    .waits = tiles_to_wait_for(order, earlier),
                    .serial = launch.serial,
                    .omits_fence = order.faults.contains(Fault::kNoFence) ? 1U : 0U},
                   bytes_of(message), out);
  }
}

}  // namespace opstamp
