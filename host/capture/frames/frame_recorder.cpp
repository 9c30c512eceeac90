#include "host/capture/frames/frame_recorder.hpp"

#include <algorithm>
#include <utility>

#include "host/base/elf_symbols.hpp"

namespace opstamp {
namespace {

// Damage to a capture costs a whole chunk.
constexpr size_t kWordsInABatch = 8 << 10;
constexpr size_t kWitnessedInABatch = 1 << 10;

}  // namespace

FrameRecorder::FrameRecorder(CaptureWriter& capture, std::vector<FirmwareFile> images, const FrameInfo& info)
    : capture_(capture), images_(std::move(images)), is_written_(images_.size()) {
  RunInfo run{.chip = {images_.at(0).elf.is_64_bit ? "rv64" : "rv32", 1, 1},
              .is_from_dump = true,
              .has_listed_pages = true,
              .frames = info};
  run.profiler.buffer_bytes = 0;
  for (int copy = 0; copy < 2; ++copy) capture_.write(run);
}

void FrameRecorder::bind(uint32_t hart, size_t image, const CodeCheck& check,
                         const opstamp_buffer& description, std::optional<uint64_t> last_pc) {
  const FirmwareFile& firmware = images_.at(image);
  const auto id = static_cast<uint32_t>(image + 1);
  if (!is_written_[image]) {
    Image record{.id = id, .name = firmware.name};
    for (auto& [word, site] : sites_by_word(firmware, !check.difference.empty()))
      record.sites.emplace_back(std::move(site)).address = word;
    capture_.write(record);
    is_written_[image] = true;
  }
  HartImage record{hart, id, check.proves(), check.difference};
  if (value_of(description.stop_cycle) != 0 && check.difference.empty())
    symbolise(firmware.elf, record.stop.emplace(Stop{.pc = value_of(description.stop_pc)}));
  if (last_pc && check.difference.empty())
    symbolise(firmware.elf, record.last_retired.emplace(Stop{.pc = *last_pc}));
  capture_.write_hart_record(record);
}

void FrameRecorder::bind_fitting(uint32_t hart, std::span<const CodeCheck> checks,
                                 const opstamp_buffer& description) {
  std::optional<size_t>& rank = harts_.at(hart).rank;
  if (!rank) rank = bound_harts_++;
  const bool is_proven = std::ranges::any_of(checks, &CodeCheck::proves);
  bool is_bound = false;
  for (size_t i = 0; i < checks.size(); ++i) {
    const size_t image = (*rank + i) % checks.size();
    if (is_proven ? !checks[image].proves() : !checks[image].difference.empty()) continue;
    bind(hart, image, checks[image], description);
    is_bound = true;
  }
  if (!is_bound) bind(hart, *rank % checks.size(), checks[*rank % checks.size()], description);
}

void FrameRecorder::add(const Frame& frame) {
  const size_t start = words_.size();
  words_.resize(start + (sizeof frame.header + frame.payload.size()) / sizeof(uint32_t));
  char* bytes = reinterpret_cast<char*>(&words_[start]);
  std::memcpy(bytes, &frame.header, sizeof frame.header);
  frame.payload.copy(bytes + sizeof frame.header, frame.payload.size());
  if (words_.size() >= kWordsInABatch) write_batch();
}

void FrameRecorder::add(uint32_t hart, const opstamp_buffer& buffer, uint32_t stream, uint32_t kind,
                        std::string_view payload, uint32_t flags) {
  const auto byte = [](uint32_t number) { return static_cast<uint8_t>(number); };
  add({{OPSTAMP_FRAME_MAGIC, OPSTAMP_BUFFER_VERSION, byte(kind), byte(flags), byte(hart), byte(buffer.level),
        byte(stream), static_cast<uint16_t>(payload.size()), harts_.at(hart).frames++},
       payload});
}

void FrameRecorder::end_round(uint32_t hart) {
  Hart& own = harts_.at(hart);
  if (own.frames == own.ended_frames) return;
  add(hart, {}, 0, OPSTAMP_FRAME_END, {});
  own.ended_frames = own.frames;
}

void FrameRecorder::witness(uint32_t hart, const Witnessed& marker) {
  std::vector<Witnessed>& witnessed = harts_.at(hart).witnessed;
  witnessed.push_back(marker);
  if (witnessed.size() >= kWitnessedInABatch) write_batch();
}

// A marker is witnessed before its frame is read.
void FrameRecorder::write_batch() {
  for (uint32_t hart = 0; hart < kMaxHarts; ++hart) {
    if (std::vector<Witnessed>& witnessed = harts_[hart].witnessed; !witnessed.empty())
      capture_.write(WitnessBatch{track_of_hart(hart), std::exchange(witnessed, {})});
  }
  if (!words_.empty()) capture_.write_hart_record(FrameBatch{std::exchange(words_, {})});
}

void FrameRecorder::flush() {
  write_batch();
  capture_.flush();
}

void FrameRecorder::finish(Outcome outcome) {
  write_batch();
  capture_.write(RunEnd{outcome});
  capture_.flush();
}

}  // namespace opstamp
