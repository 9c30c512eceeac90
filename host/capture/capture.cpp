#include "host/capture/capture.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/files.hpp"

namespace opstamp {
namespace {

constexpr size_t kFlushBytes = 64 << 10;

void check_range(uint64_t value, uint64_t least, uint64_t most, std::string_view what) {
  if (value < least || value > most) {
    throw Error(fmt::format("{} is {}, outside the limits of {} to {}", what, value, least, most));
  }
}

void check(const CoreCoord& core) {
  check_range(std::max(core.x, core.y), 0, kMaxGridSide - 1, "a core's place");
}

void check(const RiscAddress& where) {
  check_range(where.device, 0, kMaxDevices - 1, "a device's number");
  if (where.core != kDispatchCore) check(where.core);
}

void check(const RunInfo& run) {
  check_range(run.devices, 1, kMaxDevices, "the number of devices");
  check_range(run.chip.grid_x, 1, kMaxGridSide, "the grid's width");
  check_range(run.chip.grid_y, 1, kMaxGridSide, "the grid's height");
  check_range(run.chip.clock_mhz, 1, kMaxClockMhz, "the clock in MHz");
  check_range(run.chip.clock_hz, 0, kMaxClockMhz * uint64_t{1'000'000}, "the clock in Hz");
  if (run.frames) check_range(run.frames->cycles_per_tick, 1, UINT32_MAX, "the cycles in a tick");
}

void check(const Image& image) {
  if (!std::ranges::is_sorted(image.sites, {}, &ImageSite::address))
    throw Error("the sites are out of order");
}

void check(const Launch& launch) {
  check_range(launch.cores.size(), 0, kMaxGridSide * kMaxGridSide, "the number of cores");
  for (const CoreCoord& core : launch.cores) check(core);
}

void check(const LaunchEnd& end) {
  check(RiscAddress{end.device});
  for (const TracedRun& run : end.traced) check(run.where);
  for (const Stop& stop : end.stops) check(stop.where);
}

void check(const PageBatch& batch) { check(batch.where); }
void check(const WitnessBatch& batch) { check(batch.where); }
void check(const Signpost& /*unlimited*/) {}
void check(const SyncPoint& point) { check(RiscAddress{point.device}); }
void check(const HostOp& /*unlimited*/) {}
void check(const ResultCheck& /*unlimited*/) {}
void check(const GraphEvent& /*unlimited*/) {}
void check(const Finding& /*unlimited*/) {}
void check(const FrameBatch& /*its reader checks each frame*/) {}
void check(const HartImage& image) { check_range(image.hart, 0, kMaxHarts - 1, "a hart's number"); }
void check(const RunEnd& /*unlimited*/) {}

void check(const CodeTable& table) {
  for (const CodeScope& scope : table.scopes) {
    if (scope.caller >= scope.number) throw Error("a function is inlined in a later one");
  }
}

void check(const StepBatch& batch) { check(batch.where); }

void check(const CodeRun& run) {
  check(run.where);
  if (!run.packed_costs.empty()) unpack_costs(run.packed_costs);
}

}  // namespace

ByteSink file_sink(const std::filesystem::path& path) {
  return [file = std::make_shared<File>(File::create(path))](std::string_view bytes) { file->write(bytes); };
}

ByteSource file_source(const std::filesystem::path& path) {
  return [file = std::make_shared<InputFile>(path)](std::span<char> into) { return file->read(into); };
}

CaptureWriter::CaptureWriter(ByteSink sink) : sink_(std::move(sink)) { append_capture_header(pending_); }

void CaptureWriter::write(const Record& record) {
  if (const auto* run = std::get_if<RunInfo>(&record);
      run != nullptr && run->frames && pending_.size() == kCaptureHeaderBytes && chunks_ == 0)
    mark_as_newest_version(pending_);
  append(kind_of(record), encode(record));
}

void CaptureWriter::write_hart_record(const HartRecord& record) {
  append(kind_of_hart_record(record), encode_hart_record(record));
}

void CaptureWriter::append(uint32_t kind, std::string_view payload) {
  append_chunk(pending_, kind, chunks_, payload);
  ++chunks_;
  if (pending_.size() >= kFlushBytes) flush();
}

void CaptureWriter::flush() { sink_(std::exchange(pending_, {})); }

std::optional<std::variant<Record, Damage>> CaptureReader::next() {
  std::optional<Item> item = next_in_place();
  while (item && std::holds_alternative<HartRecord>(*item)) item = next_in_place();
  if (!item) return std::nullopt;
  if (Record* record = std::get_if<Record>(&*item)) return std::move(*record);
  if (Damage* damage = std::get_if<Damage>(&*item)) return std::move(*damage);
  PageBatchView& view = std::get<PageBatchView>(*item);
  PageBatch batch{view.where, view.depth, std::move(view.open_zones)};
  for (const std::string_view page : view.pages) {
    PageWords& words = batch.pages.emplace_back(page.size() / sizeof(uint32_t));
    page.copy(reinterpret_cast<char*>(words.data()), page.size());
  }
  return Record(std::move(batch));
}

std::optional<CaptureReader::Item> CaptureReader::next_in_place() {
  while (auto item = chunks_.next()) {
    Chunk* chunk = std::get_if<Chunk>(&*item);
    if (chunk == nullptr) return std::get<Damage>(std::move(*item));
    try {
      if (std::optional<PageBatchView> batch = decode_pages(chunk->kind, chunk->payload)) {
        check(batch->where);
        batch->owner = std::move(chunk->owner);
        return std::move(*batch);
      }
      if (std::optional<HartRecord> record = decode_hart_record(chunk->kind, chunk->payload)) {
        std::visit([](const auto& value) { check(value); }, *record);
        return std::move(*record);
      }
      std::optional<Record> record = decode_record(chunk->kind, chunk->payload);
      if (!record) continue;
      std::visit([](const auto& value) { check(value); }, *record);
      return std::move(*record);
    } catch (const Error& error) {
      return Damage{chunk->offset, kChunkHeaderBytes + chunk->payload.size(),
                    fmt::format("a chunk is malformed: {}", error.what())};
    }
  }
  return std::nullopt;
}

}  // namespace opstamp
