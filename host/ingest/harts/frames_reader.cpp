#include "host/ingest/harts/frames_reader.hpp"

#include <fmt/core.h>

#include "host/base/hart_set.hpp"
#include "host/ingest/harts/hart_findings.hpp"

namespace opstamp::harts {
namespace {

// A live capture has its launches in the order that harts were drained. One with no time stays where it is.
void order_by_time(Ops& ops) {
  ops.sort_launches();
  std::vector<std::pair<uint64_t, size_t>> rows;
  rows.reserve(ops.size());
  for (size_t row = 0; row < ops.size(); ++row)
    rows.emplace_back(ops.firmware_begin_cycle[row].value_or(rows.empty() ? 0 : rows.back().first), row);
  std::ranges::sort(rows);
  for (size_t place = 0; place < rows.size(); ++place) ops.order.set(rows[place].second, place);
}

}  // namespace

FramesReader::FramesReader(Store& store, LaunchCheck& rows, const ExpectedLaunches* list,
                           const LiveView* live)
    : store_(store),
      info_(store.profile.run.frames.value_or(FrameInfo{})),
      live_(live),
      launches_(store, rows, list, live) {}

HartReader& FramesReader::hart(uint32_t number) {
  std::unique_ptr<HartReader>& reader = harts_[number];
  if (reader) return *reader;
  reader =
      std::make_unique<HartReader>(number, store_, launches_, live_ != nullptr ? &live_->on_zone : nullptr);
  launches_.add_possible_harts(bit_of_hart(number));
  return *reader;
}

void FramesReader::add(const Image& image) { images_.try_emplace(image.id, image, store_.profile.sites); }

void FramesReader::add(const HartImage& image) {
  const auto found = images_.find(image.image);
  if (found == images_.end()) return;
  hart(image.hart).sites().add(image, found->second);
  hart_images_[image.hart].push_back(image);
}

void FramesReader::add(const WitnessBatch& batch) {
  const uint32_t number = hart_on(batch.where.core);
  if (number >= kMaxHarts) return;
  store_.profile.run.audited = true;
  HartAudit& audit = hart(number).audit();
  for (const Witnessed& seen : batch.markers) {
    if (seen.type == Witnessed::kStart && audit.has_trace()) restarted_traces_[number].clear();
    const auto restarted = restarted_traces_.find(number);
    restarted == restarted_traces_.end() ? audit.add(seen) : restarted->second.push_back(seen);
  }
}

void FramesReader::add(const FrameBatch& batch) {
  std::string_view bytes(reinterpret_cast<const char*>(batch.words.data()),
                         batch.words.size() * sizeof(uint32_t));
  while (!bytes.empty()) {
    const auto header = from_bytes<opstamp_frame>(bytes);
    if (!is_sound(header) || sizeof header + header.bytes > bytes.size())
      return store_.profile.findings.add(
          {FindingKind::kCorruptData, "a chunk of frames is malformed, and its rest was skipped"});
    add({header, bytes.substr(sizeof header, header.bytes)});
    bytes.remove_prefix(sizeof header + header.bytes);
  }
}

void FramesReader::add(const Frame& frame) {
  const uint32_t number = frame.header.hart;
  if (hart(number).is_of_new_start(frame)) restart(number);
  HartReader& reader = hart(number);
  if (frame.header.kind == OPSTAMP_FRAME_BUFFER && frame.header.level == 0 &&
      reader.description() == nullptr) {
    if (const opstamp_buffer buffer = description_in(frame.payload); is_sound(buffer))
      describe_chip(number, buffer);
  }
  reader.add(frame);
  if (frame.header.kind != OPSTAMP_FRAME_END || !info_.is_live) return;
  launches_.note_drained(number, value_of(from_bytes<opstamp_end_frame>(frame.payload).first_cycle));
  launches_.join();
}

void FramesReader::restart(uint32_t number) {
  HartReader& before = hart(number);
  has_restarted_ = true;
  store_.profile.findings.add(finding_at(
      FindingKind::kTruncated, track_of_hart(number),
      fmt::format("it called opstamp_start() again after cycle {}; what it had not sent by then is lost, "
                  "and if its clock started again, its times before and after overlap",
                  before.last_cycle())));
  before.end_last_round(true);
  before.finish(before.last_cycle(), false);
  report_firmware(before);
  harts_.erase(number);
  for (const HartImage& image : hart_images_[number])
    hart(number).sites().add(image, images_.at(image.image));
  if (const auto trace = restarted_traces_.extract(number)) {
    for (const Witnessed& seen : trace.mapped()) hart(number).audit().add(seen);
  }
}

// The costs are those of the hart whose markers cost least. A hart's own runs go by its own.
void FramesReader::describe_chip(uint32_t number, const opstamp_buffer& buffer) {
  RunInfo& run = store_.profile.run;
  const MarkerCosts costs = whole_cycles_of(buffer.costs);
  if (!clock_hart_) {
    clock_hart_ = number;
    set_clock(run.chip, value_of(buffer.clock_hz));
    run.costs = costs;
  } else if (value_of(buffer.clock_hz) != hz_of(run.chip)) {
    store_.profile.findings.add(
        other_clock(track_of_hart(number), value_of(buffer.clock_hz), *clock_hart_, hz_of(run.chip)));
  }
  for (const auto cost : {&MarkerCosts::zone_cycles, &MarkerCosts::event_cycles, &MarkerCosts::data_cycles,
                          &MarkerCosts::sum_cycles, &MarkerCosts::turn_cycles,
                          &MarkerCosts::empty_zone_cycles, &MarkerCosts::empty_sum_cycles})
    run.costs.*cost = std::min(run.costs.*cost, costs.*cost);
  run.chip.grid_x = std::max(run.chip.grid_x, core_of_hart(number).x + 1U);
  run.chip.grid_y = std::max(run.chip.grid_y, core_of_hart(number).y + 1U);
  run.profiler.buffer_bytes = std::max(run.profiler.buffer_bytes, buffer.bytes);
  if (info_.is_live && info_.source == FrameSource::kStream)
    launches_.add_possible_harts(first_harts(buffer.harts));
}

// How many buffers each hart is known to have had. One with another number than its own speaks only for
// itself.
std::array<uint32_t, kMaxHarts> FramesReader::announced_levels() const {
  std::array<uint32_t, kMaxHarts> levels{};
  for (const auto& [number, reader] : harts_) {
    const opstamp_buffer* buffer = reader->description();
    if (buffer == nullptr) continue;
    levels.at(number) = std::max<uint32_t>(levels.at(number), buffer->levels[buffer->hart]);
    for (uint32_t other = 0; buffer->hart == number && other < kMaxHarts; ++other)
      levels.at(other) = std::max<uint32_t>(levels.at(other), buffer->levels[other]);
  }
  return levels;
}

// Harts that share an image would each say the same.
void FramesReader::report_firmware(HartReader& reader) {
  if (reader.description() == nullptr) return;
  for (Finding& finding : reader.sites().findings(*reader.description())) {
    if (reported_.insert(finding.message).second) store_.profile.findings.add(std::move(finding));
  }
}

void FramesReader::finish(bool is_cut, bool is_whole) {
  const std::array<uint32_t, kMaxHarts> levels = announced_levels();
  uint64_t halt_cycle = 0;
  for (uint32_t number = 0; number < kMaxHarts; ++number) {
    const auto entry = harts_.find(number);
    bool has_all_levels = true;
    for (uint32_t level = 0; level < std::min<uint32_t>(levels.at(number), OPSTAMP_DUMP_LEVELS); ++level) {
      if (entry != harts_.end() && entry->second->has_level(level)) continue;
      store_.profile.findings.add(absent_buffer(number, level, info_.source));
      has_all_levels = false;
    }
    if (entry == harts_.end()) continue;
    is_cut = is_cut || (info_.source == FrameSource::kStream && entry->second->is_in_round());
    entry->second->end_last_round(has_all_levels);
    halt_cycle = std::max({halt_cycle, entry->second->last_cycle(), entry->second->audit().last_cycle()});
  }
  for (const auto& [number, reader] : harts_) {
    reader->finish(halt_cycle, is_whole);
    report_firmware(*reader);
    if (store_.profile.run.audited && reader->description() != nullptr && !reader->audit().has_trace())
      store_.profile.unaudited_harts |= bit_of_hart(number);
  }
  launches_.finish(is_cut);
  if (info_.is_live && !has_restarted_) order_by_time(store_.ops);
  store_.tracks.rename(store_.profile.run);
}

std::vector<TrackNow> FramesReader::tracks_now() const {
  std::vector<TrackNow> tracks;
  for (const auto& [number, reader] : harts_) reader->add_tracks_now(tracks);
  for (TrackNow& track : tracks) track.op_name = launches_.name_of(track.serial);
  return tracks;
}

uint64_t FramesReader::unreported_loss() const {
  uint64_t markers = launches_.unreported_loss();
  for (const auto& [number, reader] : harts_) markers += reader->unreported_loss();
  return markers;
}

}  // namespace opstamp::harts
