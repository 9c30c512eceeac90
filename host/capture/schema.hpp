// The protobuf field numbers of everything in a capture. A number, once released, keeps its meaning.
#pragma once

#include <concepts>
#include <type_traits>

#include "host/capture/codec.hpp"

namespace opstamp::schema {

template <typename T, typename Wanted>
concept Is = std::same_as<std::remove_const_t<T>, Wanted>;

// Each overload calls field(number, member) for the members of one type.
// clang-format off
void fields(Is<CoreCoord> auto& r, auto&& field) { field(1, r.x); field(2, r.y); }
void fields(Is<RiscAddress> auto& r, auto&& field) { field(1, r.device); field(2, r.core); field(3, r.risc); }
void fields(Is<Interval> auto& r, auto&& field) { field(1, r.begin_cycle); field(2, r.end_cycle); }
void fields(Is<Trap> auto& r, auto&& field) { field(1, r.cause); field(2, r.value); }
void fields(Is<SharedTime> auto& r, auto&& field) { field(1, r.begin_ns); field(2, r.end_ns); }
void fields(Is<Signpost> auto& r, auto&& field) { field(1, r.name); field(2, r.host_ns); field(3, r.shared_time); }
void fields(Is<WitnessBatch> auto& r, auto&& field) { field(1, r.where); field(2, r.markers); }
void fields(Is<TrackName> auto& r, auto&& field) { field(1, r.where); field(2, r.name); }
void fields(Is<RunEnd> auto& r, auto&& field) { field(1, r.outcome); }

void fields(Is<Chip> auto& r, auto&& field) {
  field(1, r.arch); field(2, r.grid_x); field(3, r.grid_y); field(4, r.clock_mhz); field(5, r.cpu);
  field(6, r.clock_hz);
}
void fields(Is<ProfilerOptions> auto& r, auto&& field) {
  field(1, r.buffer_bytes); field(2, r.on_full); field(3, r.drain); field(4, r.drain_interval_cycles);
  field(5, r.stamp);
}
void fields(Is<MarkerCosts> auto& r, auto&& field) {
  field(1, r.zone_cycles); field(2, r.event_cycles); field(3, r.data_cycles); field(4, r.sum_cycles);
  field(5, r.turn_cycles); field(6, r.empty_zone_cycles); field(7, r.empty_sum_cycles);
  field(8, r.empty_kernel_cycles);
}
void fields(Is<FrameInfo> auto& r, auto&& field) {
  field(1, r.source); field(2, r.is_live); field(3, r.cycles_per_tick); field(4, r.slack_cycles);
}
void fields(Is<FrameBatch> auto& r, auto&& field) { field(1, r.words); }
void fields(Is<HartImage> auto& r, auto&& field) {
  field(1, r.hart); field(2, r.image); field(3, r.is_proven); field(4, r.difference); field(5, r.stop);
  field(6, r.last_retired);
}
void fields(Is<RunInfo> auto& r, auto&& field) {
  field(1, r.chip); field(2, r.devices); field(3, r.profiler); field(4, r.profiled); field(5, r.audited);
  field(6, r.costs); field(7, r.dispatch); field(9, r.is_from_dump); field(10, r.has_listed_pages);
  field(11, r.hart_names); field(12, r.task_names); field(13, r.frames);
}
void fields(Is<ImageSite> auto& r, auto&& field) {
  field(1, r.address); field(2, r.name); field(3, r.file); field(4, r.line);
}
void fields(Is<Image> auto& r, auto&& field) {
  field(1, r.id); field(2, r.name); field(3, r.bytes); field(4, r.sites);
}
void fields(Is<Launch> auto& r, auto&& field) {
  field(1, r.serial); field(2, r.op_id); field(3, r.name); field(4, r.cores); field(5, r.images);
  field(6, r.details); field(7, r.circular_buffer_bytes); field(8, r.program_hash);
  field(9, r.is_cache_hit); field(10, r.trace_id); field(11, r.replay);
}
void fields(Is<SyncPoint> auto& r, auto&& field) {
  field(1, r.device); field(2, r.asked_ns); field(3, r.answered_ns); field(4, r.cycle);
}
void fields(Is<CoreRange> auto& r, auto&& field) { field(1, r.first); field(2, r.last); }
void fields(Is<Attribute> auto& r, auto&& field) { field(1, r.name); field(2, r.value); }
void fields(Is<TensorSpec> auto& r, auto&& field) {
  field(1, r.shape); field(2, r.dtype); field(3, r.layout); field(4, r.tile_height); field(5, r.tile_width);
  field(6, r.scheme); field(7, r.grid); field(8, r.orientation); field(9, r.shard_shape);
  field(10, r.shard_align); field(11, r.distribution); field(12, r.dims); field(13, r.memory_alignment_bytes);
}
void fields(Is<TensorInfo> auto& r, auto&& field) {
  field(1, r.name); field(2, r.spec); field(3, r.memory); field(4, r.padded_shape); field(5, r.address);
}
void fields(Is<OpDetails> auto& r, auto&& field) {
  field(1, r.attributes); field(2, r.inputs); field(3, r.outputs); field(4, r.fidelity); field(5, r.operations);
  field(6, r.moved_bytes); field(7, r.dram_bytes);
}
void fields(Is<HostOp> auto& r, auto&& field) {
  field(1, r.op_id); field(2, r.name); field(3, r.details); field(4, r.start_ns); field(5, r.end_ns);
  field(6, r.shared_time);
}
void fields(Is<ResultCheck> auto& r, auto&& field) {
  field(1, r.serial); field(2, r.op_id); field(3, r.device); field(4, r.difference);
}
void fields(Is<TracedRun> auto& r, auto&& field) {
  field(1, r.where); field(2, r.serial); field(3, r.firmware); field(4, r.kernel);
}
void fields(Is<Stop> auto& r, auto&& field) {
  field(1, r.where); field(2, r.pc); field(3, r.function); field(4, r.file); field(5, r.line); field(6, r.trap);
  field(7, r.has_pc);
}
void fields(Is<Finding> auto& r, auto&& field) {
  field(1, r.kind); field(2, r.message); field(3, r.device); field(4, r.core); field(5, r.risc); field(6, r.count);
  field(7, r.zone); field(8, r.op_id); field(9, r.serial);
}
void fields(Is<LaunchEnd> auto& r, auto&& field) {
  field(1, r.serial); field(2, r.device); field(3, r.outcome); field(4, r.sent_cycle); field(5, r.done_cycle);
  field(6, r.flush_cycles); field(7, r.host_start_ns); field(8, r.host_end_ns); field(9, r.traced);
  field(10, r.stops); field(11, r.enqueue); field(12, r.caught_up_cycle);
}
template <typename T> requires Is<T, PageBatch> || Is<T, PageBatchView>
void fields(T& r, auto&& field) {
  field(1, r.where); field(2, r.depth); field(3, r.open_zones); field(4, r.pages);
}
void fields(Is<GraphTensor> auto& r, auto&& field) {
  field(1, r.id); field(2, r.info); field(3, r.shard_shape); field(4, r.bytes); field(5, r.page_bytes);
  field(6, r.bytes_per_core); field(7, r.cores); field(8, r.has_memory);
}
void fields(Is<GraphCircularBuffer> auto& r, auto&& field) { field(1, r.address); field(2, r.bytes); }
void fields(Is<GraphEvent> auto& r, auto&& field) {
  field(1, r.type); field(2, r.depth); field(3, r.name); field(4, r.arguments); field(5, r.tensors);
  field(6, r.reason); field(7, r.duration_ns); field(8, r.cores); field(9, r.circular_buffers);
  field(10, r.op_id); field(11, r.serial);
}
void fields(Is<CodeName> auto& r, auto&& field) { field(1, r.number); field(2, r.text); }
void fields(Is<CodeLine> auto& r, auto&& field) {
  field(1, r.number); field(2, r.file); field(3, r.line); field(4, r.text);
}
void fields(Is<CodeFunction> auto& r, auto&& field) {
  field(1, r.number); field(2, r.name); field(3, r.line); field(4, r.is_library); field(5, r.is_prologue);
}
void fields(Is<CodeScope> auto& r, auto&& field) {
  field(1, r.number); field(2, r.function); field(3, r.caller); field(4, r.call_line);
}
void fields(Is<CodeInstruction> auto& r, auto&& field) {
  field(1, r.number); field(2, r.image); field(3, r.pc); field(4, r.word); field(5, r.scope); field(6, r.line);
  field(7, r.loopless_scopes);
}
void fields(Is<CodePlace> auto& r, auto&& field) {
  field(1, r.number); field(2, r.calls); field(3, r.instruction); field(4, r.zones); field(5, r.is_profiler);
}
void fields(Is<CodeTable> auto& r, auto&& field) {
  field(1, r.names); field(2, r.lines); field(3, r.functions); field(4, r.scopes); field(5, r.instructions);
  field(6, r.disassembly); field(7, r.notes); field(8, r.places);
}
void fields(Is<CodeRun> auto& r, auto&& field) {
  field(1, r.where); field(2, r.serial); field(3, r.op_id); field(4, r.op_number); field(5, r.has_cycles);
  field(6, r.costs_number); field(7, r.packed_costs);
}
void fields(Is<StepBatch> auto& r, auto&& field) {
  field(1, r.where); field(2, r.serial); field(3, r.first_cycle); field(4, r.packed_steps); field(5, r.buffer_pages);
  field(6, r.number);
}
// clang-format on

// Vectors of these are stored as one run of little-endian bytes.
template <typename T>
concept Packed = std::is_integral_v<T> || std::same_as<T, Witnessed>;

// The largest value of each enum that has one.
constexpr uint64_t max_of(OpId /*unused*/) { return UINT32_MAX; }
constexpr uint64_t max_of(Risc /*unused*/) { return kTrackKinds - 1; }
constexpr uint64_t max_of(FindingKind /*unused*/) { return kFindingTypes.size() - 1; }
constexpr uint64_t max_of(OnFull /*unused*/) { return kOnFullNames.size() - 1; }
constexpr uint64_t max_of(Stamp /*unused*/) { return kStampNames.size() - 1; }
constexpr uint64_t max_of(Drain /*unused*/) { return kDrainNames.size() - 1; }
constexpr uint64_t max_of(Memory /*unused*/) { return kMemoryNames.size() - 1; }
constexpr uint64_t max_of(DataType /*unused*/) { return kDataTypeNames.size() - 1; }
constexpr uint64_t max_of(Layout /*unused*/) { return kLayoutNames.size() - 1; }
constexpr uint64_t max_of(Scheme /*unused*/) { return kSchemeNames.size() - 1; }
constexpr uint64_t max_of(Orientation /*unused*/) { return kOrientationNames.size() - 1; }
constexpr uint64_t max_of(ShardAlign /*unused*/) { return kShardAlignNames.size() - 1; }
constexpr uint64_t max_of(Distribution /*unused*/) { return kDistributionNames.size() - 1; }
constexpr uint64_t max_of(Dispatch /*unused*/) { return kDispatchNames.size() - 1; }
constexpr uint64_t max_of(FrameSource /*unused*/) { return static_cast<uint64_t>(FrameSource::kLink); }
constexpr uint64_t max_of(Outcome /*unused*/) { return static_cast<uint64_t>(Outcome::kCancelled); }
constexpr uint64_t max_of(GraphEvent::Type /*unused*/) {
  return static_cast<uint64_t>(GraphEvent::Type::kHostOp);
}

}  // namespace opstamp::schema
