#include "host/record/link/testbench_link.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/hart_set.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"

namespace opstamp::link {
namespace {

// A testbench that crashes loses what was drained in the shorter of these.
constexpr uint64_t kFlushCycles = 16384;
constexpr std::chrono::milliseconds kFlushTime{20};

ByteSink sink_in_folder(const std::filesystem::path& capture) {
  if (capture.empty()) throw Error("the capture needs a path");
  ensure_folder(std::filesystem::absolute(capture).parent_path());
  if (std::error_code absent; std::filesystem::is_fifo(capture, absent))
    throw Error(capture.string() +
                ": a FIFO could block the testbench; write a file, and follow it with `opstamp watch`");
  return file_sink(capture);
}

uint32_t number_of(std::string_view key, std::string_view value, uint32_t least) {
  const std::optional<uint32_t> number = exact_number<uint32_t>(value);
  if (number && *number >= least) return *number;
  throw Error(
      fmt::format("{} is \"{}\", and must be a whole number from {} to {}", key, value, least, UINT32_MAX));
}

bool is_on(std::string_view key, std::string_view value) {
  if (value != "on" && value != "off")
    throw Error(fmt::format("{} is \"{}\", and must be on or off", key, value));
  return value == "on";
}

}  // namespace

TestbenchLink::TestbenchLink(const std::filesystem::path& capture) : capture_(sink_in_folder(capture)) {}

void TestbenchLink::refuse_once_started(std::string_view call) const {
  if (frames_)
    throw Error(fmt::format("{}() must come before the first tick and the first retirement", call));
}

void TestbenchLink::set(std::string_view key, std::string_view value) {
  constexpr std::array<std::string_view, 6> kKeys{
      "on_full", "poll_cycles", "cycles_per_tick", "audit_slack_cycles", "hotspots", "markers"};
  refuse_once_started("opstamp_link_set");
  if (key == kKeys[0]) {
    const auto* const name = std::ranges::find(kOnFullNames, value);
    if (name == kOnFullNames.end())
      throw Error(fmt::format("on_full cannot be \"{}\"{}", value, suggestion(value, kOnFullNames)));
    on_full_ = static_cast<OnFull>(name - kOnFullNames.begin());
  } else if (key == kKeys[1]) {
    poll_cycles_ = number_of(key, value, 1);
  } else if (key == kKeys[2]) {
    info_.cycles_per_tick = number_of(key, value, 1);
  } else if (key == kKeys[3]) {
    info_.slack_cycles = number_of(key, value, 0);
  } else if (key == kKeys[4]) {
    explains_ = is_on(key, value);
  } else if (key == kKeys[5]) {
    if (!added_.empty()) throw Error("markers must be set before the first hart is added");
    has_markers_ = is_on(key, value);
  } else {
    throw Error(fmt::format("unknown setting \"{}\"{}", key, suggestion(key, kKeys)));
  }
}

void TestbenchLink::add_hart(uint32_t hart, const std::string& elf_path, const HartMemory& memory) {
  refuse_once_started("opstamp_link_add_hart");
  if (hart >= kMaxHarts)
    throw Error(fmt::format("hart {} is past the last, which is {}", hart, kMaxHarts - 1));
  if (added_.contains(hart)) throw Error(fmt::format("hart {} was added twice", hart));
  if (memory.read == nullptr && has_markers_)
    throw Error(fmt::format("hart {} needs a function that reads its memory", hart));
  const size_t image = std::ranges::find(images_, elf_path, &FirmwareFile::name) - images_.begin();
  if (image == images_.size()) images_.push_back({elf_path, elves_.emplace_back(ElfFile::read(elf_path))});
  // So that this call is the one that fails, if the file is of no use.
  if (has_markers_) {
    table_address_of(images_[image], hart);
    sites_by_word(images_[image], false);
  }
  added_[hart] = {image, memory};
}

FrameRecorder& TestbenchLink::started() {
  if (frames_) return *frames_;
  if (added_.empty()) throw Error("the link has no hart; call opstamp_link_add_hart() before the first tick");
  FrameRecorder& frames = frames_.emplace(capture_, images_, info_);
  for (const auto& [hart, added] : added_) {
    if (!has_markers_) break;
    const OnFull on_full =
        on_full_.value_or(added.memory.write != nullptr ? OnFull::kStall : OnFull::kOverwrite);
    if (on_full != OnFull::kOverwrite && added.memory.write == nullptr)
      throw Error(
          fmt::format("hart {} has no function that writes its memory, so on_full must be overwrite", hart));
    harts_.try_emplace(hart, frames, hart, added.image, added.memory, on_full);
  }
  for (const Launch& launch : std::exchange(early_launches_, {})) frames.write(launch);
  frames.flush();
  return frames;
}

uint32_t TestbenchLink::expect(uint32_t op_id, const std::string& name, uint64_t harts) {
  if (harts == 0)
    throw Error(fmt::format("op {} is expected on no hart; the mask has a bit for each", op_id));
  if (serials_ == UINT32_MAX) throw Error("the serials of launches have run out");
  Launch launch{++serials_, OpId{op_id}, name};
  each_hart_in(harts, [&](uint32_t hart) { launch.cores.push_back(core_of_hart(hart)); });
  frames_ ? frames_->write(launch) : early_launches_.push_back(std::move(launch));
  return serials_;
}

void TestbenchLink::poll(uint64_t cycle) {
  FrameRecorder& frames = started();
  cycles_to_poll_ = poll_cycles_;
  last_poll_cycle_ = cycle;
  for (auto& [number, hart] : harts_) hart.poll(false);
  const auto now = std::chrono::steady_clock::now();
  if (cycle - last_flush_cycle_ < kFlushCycles && now - last_flush_time_ < kFlushTime) return;
  last_flush_cycle_ = cycle;
  last_flush_time_ = now;
  frames.flush();
}

TestbenchLink::Retiring& TestbenchLink::start_retiring(uint32_t hart) {
  FrameRecorder& frames = started();
  if (!added_.contains(hart))
    throw Error(fmt::format("hart {} retired an instruction, but was not added", hart));
  const size_t image = added_[hart].image;
  const FirmwareFile& firmware = images_[image];
  auto retiring = std::make_unique<Retiring>();
  if (has_markers_) retiring->witness.emplace(frames, hart, firmware);
  if (explains_) {
    const auto program =
        programs_.try_emplace(image, firmware.elf, firmware.name, code::MarkerCode::Port::kStandalone);
    retiring->recorder.emplace(code_writer_, CodeRun{track_of_hart(hart)},
                               std::vector<const code::Program*>{&program.first->second},
                               code::CycleFolder::Options{});
  }
  return *(retiring_.at(hart) = std::move(retiring));
}

void TestbenchLink::retire(uint32_t hart, uint64_t pc, uint64_t cycle, std::optional<uint32_t> value) {
  Retiring& own = hart < kMaxHarts && retiring_[hart] ? *retiring_[hart] : start_retiring(hart);
  if (own.witness && own.witness->sees(pc)) own.witness->retire(pc, cycle, value);
  if (!own.recorder) return;
  if (cycle < own.last_cycle) ++own.early_retirements;
  own.last_cycle = std::max(own.last_cycle, cycle);
  const code::Instruction& instruction = own.recorder->finder.at(pc);
  // The testbench gives only what stores wrote.
  own.recorder->folder.retire(
      instruction, {own.last_cycle, instruction.unit == code::Unit::kStore ? value : std::nullopt});
}

void TestbenchLink::finish_hotspots() {
  for (uint32_t hart = 0; hart < kMaxHarts; ++hart) {
    Retiring* own = retiring_.at(hart).get();
    if (own == nullptr || !own->recorder) continue;
    own->recorder->finish();
    if (own->early_retirements == 0) continue;
    capture_.write(
        finding_at(FindingKind::kClockAnomaly, track_of_hart(hart),
                   counted(own->early_retirements, "instruction") +
                       " retired in an earlier cycle than one before; hotspots give them no time"));
  }
  code_writer_.finish();
}

void TestbenchLink::finish() {
  FrameRecorder& frames = started();
  for (auto& [number, hart] : harts_) {
    const std::unique_ptr<Retiring>& own = retiring_.at(number);
    ProbeWitness* witness = own && own->witness ? &*own->witness : nullptr;
    if (witness != nullptr) witness->flush();
    hart.poll(true);
    hart.let_go();
    hart.bind(witness != nullptr ? std::optional(witness->last_pc()) : std::nullopt);
    if (witness == nullptr || hart.description() == nullptr) continue;
    witness->finish(hart.description()->sums.count, last_cycle_);
    if (witness->has_started()) continue;
    frames.write(
        finding_at(FindingKind::kAuditMismatch, track_of_hart(number),
                   "its retirements do not pass through opstamp_start(); give the link every instruction's "
                   "own PC, from reset on"));
  }
  finish_hotspots();
  frames.finish();
}

void TestbenchLink::flush() {
  if (frames_) frames_->flush();
}

void TestbenchLink::give_up(const std::string& cause) {
  for (auto& [number, hart] : harts_) hart.let_go();
  if (!frames_) return;
  try {
    frames_->write(Finding{FindingKind::kTruncated, "the link stopped early: " + cause});
    frames_->flush();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the caller is told of the first failure
  }
}

}  // namespace opstamp::link
