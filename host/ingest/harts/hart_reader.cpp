#include "host/ingest/harts/hart_reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/ingest/harts/hart_findings.hpp"

namespace opstamp::harts {
namespace {

// Firmware describes its buffers again long before this many frames have come.
constexpr size_t kMaxUndescribedFrames = 1 << 20;
// A frame with a number below this, after many others, is of a new start and not one that came twice.
constexpr uint32_t kFirstFrames = 8;

void set_name(std::vector<TrackName>& names, const RiscAddress& where, const std::string& name,
              Profile& profile) {
  const auto found = std::ranges::find(names, where, &TrackName::where);
  if (name.empty() || (found != names.end() && found->name == name)) return;
  (found != names.end() ? *found : names.emplace_back()) = {where, name};
  profile.findings.name_places_by(profile.run);
}

}  // namespace

MarkerCosts whole_cycles_of(const opstamp_costs& costs) {
  return {.zone_cycles = costs.zone / OPSTAMP_COST_PASSES,
          .event_cycles = costs.event / OPSTAMP_COST_PASSES,
          .data_cycles = costs.data / OPSTAMP_COST_PASSES,
          .sum_cycles = costs.sum_zone / OPSTAMP_COST_PASSES,
          .turn_cycles = costs.page_turn / OPSTAMP_COST_PASSES,
          .empty_zone_cycles = costs.empty_zone / OPSTAMP_COST_PASSES,
          .empty_sum_cycles = costs.empty_sum_zone / OPSTAMP_COST_PASSES};
}

HartReader::HartReader(uint32_t hart, Store& store, Launches& launches, const ZoneHandler* on_zone)
    : hart_(hart),
      store_(store),
      launches_(launches),
      context_{{store, store.profile.sites, store.profile.findings, &costs_, on_zone},
               SiteNames(store.profile.sites),
               HartAudit(store.profile.run.frames.value_or(FrameInfo{}))},
      turns_(hart, store) {
  context_.on_op = [this](const std::shared_ptr<HartOp>& op) {
    first_cycle_ = std::min(first_cycle_.value_or(UINT64_MAX), op->begin_cycle);
    unreleased_.push_back(op);
    launches_.begin(op);
  };
  context_.on_run = [this](EndedRun run) { launches_.add(std::move(run)); };
}

void HartReader::each_stream(auto visit) const {
  for (const std::unique_ptr<Level>& level : levels_) {
    for (size_t i = 0; level && i < level->streams.size(); ++i) visit(level->streams[i]);
  }
}

void HartReader::report(FindingKind kind, std::string_view text) {
  store_.profile.findings.add(finding_at(kind, track_of_hart(hart_), text));
}

bool HartReader::is_of_new_start(const Frame& frame) const {
  // A reset often garbles the first bytes after it.
  const uint32_t number = frame.header.number;
  if (number < kFirstFrames && next_number_ > number + kFirstFrames && !is_skipping_) return true;
  if (frame.header.kind != OPSTAMP_FRAME_BUFFER || frame.header.level != 0 || !levels_[0]) return false;
  const opstamp_buffer buffer = description_in(frame.payload);
  return is_sound(buffer) && (frame.header.number == 0 || !is_same_buffer(buffer, levels_[0]->buffer));
}

// Returns false for a frame that has come before.
bool HartReader::check_number(const Frame& frame) {
  const uint32_t missing = frame.header.number - next_number_;
  is_skipping_ = missing > INT32_MAX;
  if (is_skipping_) {
    ++skipped_frames_;
    return false;
  }
  next_number_ = frame.header.number + 1;
  if (missing == 0) return true;
  if (lost_frames_ == 0 && store_.profile.run.frames.value_or(FrameInfo{}).source == FrameSource::kStream)
    report(FindingKind::kCorruptData,
           fmt::format("the stream lacks {} before frame {}; their bytes were lost or "
                       "changed on the way",
                       counted(missing, "frame"), frame.header.number));
  lost_frames_ += missing;
  round_lacks_frames_ = true;
  each_stream([](StreamReader& stream) { stream.expect_lost_frames(); });
  return true;
}

void HartReader::add(const Frame& frame) {
  if (!check_number(frame)) return;
  round_is_open_ = frame.header.kind != OPSTAMP_FRAME_END;
  if (frame.header.kind == OPSTAMP_FRAME_BUFFER) return describe(frame);
  if (levels_[0] && levels_.at(frame.header.level)) return add_described(frame);
  if (undescribed_.size() < kMaxUndescribedFrames) undescribed_.emplace_back(frame.header, frame.payload);
}

void HartReader::describe(const Frame& frame) {
  const opstamp_buffer buffer = description_in(frame.payload);
  std::unique_ptr<Level>& level = levels_.at(frame.header.level);
  if (!is_sound(buffer) || buffer.level != frame.header.level ||
      (level && !is_same_buffer(buffer, level->buffer))) {
    ++skipped_frames_;
    return;
  }
  if (level) {
    level->buffer = buffer;
    return;
  }
  level = std::make_unique<Level>(Level{buffer});
  if (buffer.level == 0) {
    costs_ = whole_cycles_of(buffer.costs);
    costs_.turn_cycles = 0;  // a run adds all of that
    context_.sites.set_site_bits(buffer.site_bits);
    if (is_of_unit(buffer)) context_.sites.expect_no_checks();
    context_.audit.start_at(value_of(buffer.start_cycle));
    windows_ = TaskWindows(buffer.streams.count - 1);
    if (buffer.streams.count > 1) turns_.add_switches();
    set_name(store_.profile.run.hart_names, track_of_hart(hart_), name_in(buffer.name), store_.profile);
    launches_.add_hart(hart_, buffer.streams.count > 1);
  }
  for (uint32_t number = 0; number < buffer.streams.count; ++number) {
    StreamReader& stream =
        level->streams.emplace_back(hart_, number, level->buffer, context_, windows_, turns_);
    if (lost_frames_ != 0) stream.expect_lost_frames();
  }
  for (auto& [header, payload] : std::exchange(undescribed_, {})) {
    if (levels_[0] && levels_.at(header.level)) {
      add_described({header, payload});
    } else {
      undescribed_.emplace_back(header, std::move(payload));
    }
  }
}

void HartReader::add_described(const Frame& frame) {
  if (frame.header.kind == OPSTAMP_FRAME_END)
    return end_round(from_bytes<opstamp_end_frame>(frame.payload), false);
  std::deque<StreamReader>& streams = levels_.at(frame.header.level)->streams;
  if (frame.header.stream >= streams.size()) {
    ++skipped_frames_;
    return;
  }
  StreamReader& stream = streams[frame.header.stream];
  stream.add(frame);
  if (frame.header.kind == OPSTAMP_FRAME_STATE && !stream.has_switches())
    set_name(store_.profile.run.task_names, stream.where(), name_in(stream.state().name), store_.profile);
}

uint64_t HartReader::last_cycle() const {
  uint64_t cycle = levels_[0] ? value_of(levels_[0]->buffer.stop_cycle) : 0;
  each_stream([&](const StreamReader& stream) { cycle = std::max(cycle, stream.last_cycle()); });
  return cycle;
}

// Switches give the tasks' windows, and task 0 gives the guests their ops, so those two come first.
void HartReader::end_round(const opstamp_end_frame& end, bool is_last) {
  const bool is_still = value_of(end.last_cycle) == 0;
  Round round{.is_last = is_last};
  if (!is_still) round.sent_by = value_of(end.last_cycle);
  each_stream([&](const StreamReader& stream) {
    if (stream.last_anchor_cycle() > anchor_cycle_)
      round.earlier_sent_by = anchor_cycle_ = stream.last_anchor_cycle();
  });
  std::deque<StreamReader>& tasks = levels_[0]->streams;
  StreamReader& main_line = tasks.front();
  if (tasks.back().has_switches()) tasks.back().end_round(round, is_still);
  main_line.end_round(round, is_still);
  if (!is_still) round.list_until = value_of(end.first_cycle);
  if (!is_last && main_line.is_behind())
    round.list_until = std::min(round.list_until, main_line.last_cycle());
  uint64_t known_cycle = round.list_until;
  each_stream([&](StreamReader& stream) {
    if (&stream != &main_line && !stream.has_switches()) stream.end_round(round, is_still);
    known_cycle = std::min(known_cycle, stream.handler_cycle().value_or(UINT64_MAX));
  });
  // Task 0 notes a switch or an interrupt that no stream could record.
  if (main_line.state().has_skipped != 0) turns_.lose_until(UINT64_MAX);
  if (std::exchange(round_lacks_frames_, false) && (tasks.size() > 1 || levels_[1]))
    turns_.lose_until(is_still ? last_cycle() : value_of(end.last_cycle));
  if (is_last || !undescribed_.empty()) return;
  known_cycle = std::min(known_cycle, last_cycle());
  if (first_cycle_) turns_.write(*first_cycle_, known_cycle);
  context_.audit.pass(known_cycle);
  release_ops(known_cycle);
}

// An op's row waits for its guests' runs, and for the turns that say how long each of its zones was running.
void HartReader::release_ops(uint64_t until_cycle) {
  for (auto next = unreleased_.begin(); next != unreleased_.end() && (*next)->begin_cycle <= until_cycle;) {
    HartOp& op = **next;
    bool is_done = op.end_cycle && *op.end_cycle <= until_cycle;
    each_stream([&](StreamReader& stream) {
      if (op.where.risc == Risc::kBrisc && stream.where() != op.where) is_done = is_done && stream.leave(op);
    });
    if (!is_done || op.last_cycle > until_cycle) {
      ++next;
      continue;
    }
    if (op.where.risc == Risc::kBrisc) context_.line.remove(op);
    launches_.release(op);
    next = unreleased_.erase(next);
  }
}

void HartReader::end_last_round(bool has_all_levels) {
  if (round_is_open_) {
    round_lacks_frames_ = true;
    each_stream([](StreamReader& stream) { stream.expect_lost_frames(); });
    if (store_.profile.run.frames.value_or(FrameInfo{}).source == FrameSource::kStream)
      report(FindingKind::kTruncated,
             "the stream ends in the middle of a drain, so its last markers may be missing");
  }
  if (!levels_[0]) return;
  if (!has_all_levels) turns_.lose_until(UINT64_MAX);
  end_round({}, true);
}

// A task has its own stop, and a level of interrupt has task 0's.
Stop HartReader::stop_of(const RiscAddress& where) const {
  const opstamp_buffer& buffer = levels_[0]->buffer;
  const HartImage* image = context_.sites.image();
  const bool has_stop = value_of(buffer.stop_cycle) != 0 && buffer.stop_task == task_of(where.risc);
  Stop stop{.pc = has_stop ? value_of(buffer.stop_pc) : 0, .has_pc = has_stop};
  if (has_stop && image != nullptr && image->stop) stop = *image->stop;
  // With tasks, nothing says whose the last instruction was.
  if (!has_stop && image != nullptr && image->last_retired && buffer.streams.count == 1)
    stop = *image->last_retired;
  stop.where = where;
  if (has_stop && buffer.stop_cause != OPSTAMP_DUMP_NO_CAUSE)
    stop.trap = Trap{buffer.stop_cause, buffer.stop_value};
  return stop;
}

void HartReader::finish_audit() {
  const opstamp_buffer& buffer = levels_[0]->buffer;
  HartAudit::Counts counts{value_of(buffer.untracked) + value_of(buffer.unbuffered)};
  counts.has_all_totals = counts.markers == 0;
  each_stream([&](const StreamReader& stream) {
    counts.markers += stream.stamped_markers();
    counts.unfinished += stream.most_unfinished();
    counts.has_all_totals = counts.has_all_totals && stream.lister().is_whole();
  });
  for (const std::string& fault : context_.audit.finish(counts)) report(FindingKind::kAuditMismatch, fault);
}

void HartReader::finish(uint64_t halt_cycle, bool is_whole) {
  if (skipped_frames_ != 0)
    report(FindingKind::kCorruptData, counted(skipped_frames_, "frame") +
                                          " came twice or made no sense, and " +
                                          (skipped_frames_ == 1 ? "was" : "were") +
                                          " skipped; two cores that "
                                          "share a stream need their own OPSTAMP_PORT_HART()");
  if (!undescribed_.empty())
    report(FindingKind::kCorruptData,
           counted(undescribed_.size(), "frame") +
               " could not be read, as the one that describes their buffer was lost");
  if (!levels_[0]) return;
  if (is_whole) finish_audit();
  const FrameSource source = store_.profile.run.frames.value_or(FrameInfo{}).source;
  each_stream([&](StreamReader& stream) {
    const Stop stop = stop_of(stream.where());
    if (!stream.finish(halt_cycle, stop) && stop.has_pc && value_of(levels_[0]->buffer.stop_cycle) != 0 &&
        !is_interrupt(stop.where.risc) && !stream.has_switches())
      store_.profile.findings.add(stopped_outside_op(stop));
    stream.report_loss(source);
    if (!stream.has_switches()) launches_.end_task(stream.where(), stream.lister().forgotten_since_last_op());
  });
  turns_.write(first_cycle_.value_or(halt_cycle), halt_cycle);
  for (const std::shared_ptr<HartOp>& op : std::exchange(unreleased_, {})) launches_.release(*op);
  store_.profile.audited_markers += context_.audit.matched_markers();
}

uint64_t HartReader::unreported_loss() const {
  uint64_t markers = 0;
  each_stream([&](const StreamReader& stream) {
    markers += stream.lister().unaccounted_markers() + value_of(stream.state().strays) +
               value_of(stream.state().dropped);
  });
  return markers;
}

void HartReader::add_tracks_now(std::vector<TrackNow>& tracks) const {
  each_stream([&](const StreamReader& stream) {
    if (std::optional<TrackNow> now = stream.now()) tracks.push_back(std::move(*now));
  });
}

}  // namespace opstamp::harts
