#include "host/store/point_fields.hpp"

namespace opstamp {
namespace {

// By their numbers in ttnn 0.81.
// clang-format off
constexpr auto kNocEventNames = std::to_array<std::string_view>({
    "UNDEF", "READ", "READ_SET_STATE", "READ_SET_TRID", "READ_WITH_STATE", "READ_WITH_STATE_AND_TRID",
    "READ_BARRIER_START", "READ_BARRIER_END", "READ_BARRIER_WITH_TRID", "READ_DRAM_SHARDED_SET_STATE",
    "READ_DRAM_SHARDED_WITH_STATE", "WRITE", "WRITE_SET_TRID", "WRITE_WITH_TRID", "WRITE_INLINE",
    "WRITE_MULTICAST", "WRITE_SET_STATE", "WRITE_WITH_STATE", "WRITE_WITH_TRID_SET_STATE",
    "WRITE_WITH_TRID_WITH_STATE", "WRITE_BARRIER_START", "WRITE_BARRIER_END", "WRITE_BARRIER_WITH_TRID",
    "WRITE_FLUSH", "WRITE_FLUSH_WITH_TRID", "FULL_BARRIER", "ATOMIC_BARRIER", "SEMAPHORE_INC",
    "SEMAPHORE_WAIT", "SEMAPHORE_SET", "SEMAPHORE_SET_REMOTE", "SEMAPHORE_SET_MULTICAST",
    "SEMAPHORE_INC_MULTICAST", "FABRIC_UNICAST_WRITE", "FABRIC_UNICAST_INLINE_WRITE",
    "FABRIC_UNICAST_ATOMIC_INC", "FABRIC_FUSED_UNICAST_ATOMIC_INC", "FABRIC_MULTICAST_WRITE",
    "FABRIC_MULTICAST_ATOMIC_INC", "FABRIC_UNICAST_SCATTER_WRITE", "FABRIC_ROUTING_FIELDS_1D",
    "FABRIC_ROUTING_METADATA_UNAVAILABLE_2D", "UNSUPPORTED"});
// clang-format on
constexpr uint8_t kFirstFabricEvent = 33;

// Its bytes are the type, the peer, a multicast's last peer, the NoC and the channel; then come 12 bits of
// size. The fabric's events use them otherwise.
Transfer noc_transfer(uint64_t value) {
  constexpr uint32_t kChunkBytes = 32;
  if ((value & 0xFF) >= kFirstFabricEvent) return {};
  const auto core_at = [&](int bit) -> std::optional<CoreCoord> {
    const auto node = static_cast<uint16_t>(value >> bit);
    return (node & 0x8080) == 0 ? std::optional(core_of(node)) : std::nullopt;  // -1 is for none
  };
  Transfer transfer{.peer = core_at(8), .bytes = (value >> 48 & 0xFFF) * kChunkBytes};
  if (kNocEventNames.at(value & 0xFF).ends_with("MULTICAST")) transfer.last_peer = core_at(24);
  if (const uint32_t noc = value >> 40 & 0xF; noc != 0) transfer.noc = noc - 1;
  if (const uint32_t channel = value >> 44 & 0xF; channel < 8) transfer.virtual_channel = channel;
  return transfer;
}

}  // namespace

std::optional<std::string_view> noc_event_name(uint64_t value) {
  const size_t type = value & 0xFF;
  return type < kNocEventNames.size() ? std::optional(kNocEventNames.at(type)) : std::nullopt;
}

bool is_transfer(const Site& site) {
  return site.payload == Payload::kNocEvent ||
         (site.name.starts_with("DMA-") && site.file.ends_with("opstamp/dma.hpp"));
}

Transfer transfer_of(const Site& site, uint64_t value) {
  if (site.payload == Payload::kNocEvent) return noc_transfer(value);
  const CoreCoord peer = core_of(value >> 32);
  const auto bytes = static_cast<uint32_t>(value);
  return is_dram(peer) ? Transfer{.dram_bank = peer.y, .bytes = bytes}
                       : Transfer{.peer = peer, .bytes = bytes};
}

uint64_t shown_value(const Site& site, uint64_t value) {
  if (site.payload == Payload::kNumber) return value;
  if (site.payload == Payload::kCounter) return CounterReading::unpack(value).value;
  return noc_transfer(value).bytes.value_or(0);
}

std::vector<PointField> fields_of(const Site& site, uint64_t value) {
  if (site.payload == Payload::kCounter)
    return {{"reference_cycles", CounterReading::unpack(value).reference_cycles}};
  if (!is_transfer(site)) return {};
  const Transfer transfer = transfer_of(site, value);
  std::vector<PointField> fields;
  if (transfer.peer) fields = {{"peer_x", transfer.peer->x}, {"peer_y", transfer.peer->y}};
  if (const auto last = transfer.last_peer)
    fields.insert(fields.end(), {{"last_peer_x", last->x}, {"last_peer_y", last->y}});
  if (transfer.dram_bank) fields.push_back({"dram_bank", *transfer.dram_bank});
  if (transfer.bytes) fields.push_back({"num_bytes", *transfer.bytes});
  if (transfer.noc) fields.push_back({"noc", *transfer.noc});
  if (transfer.virtual_channel) fields.push_back({"vc", *transfer.virtual_channel});
  return fields;
}

}  // namespace opstamp
