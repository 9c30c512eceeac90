#include "host/ingest/harts/stream_reader.hpp"

#include <fmt/core.h>

#include <utility>

#include "host/base/text.hpp"
#include "host/ingest/harts/hart_findings.hpp"
#include "host/ingest/harts/slot_reader.hpp"
#include "host/ingest/harts/unit_reader.hpp"

namespace opstamp::harts {
namespace {

// A large dump is one round, and is listed in parts of this many records where that needs no other stream.
constexpr size_t kRecordsInAPart = 1 << 16;

std::unique_ptr<RecordSource> source_for(const RiscAddress& where, const opstamp_buffer& buffer,
                                         uint32_t number, HartContext& context) {
  if (is_of_unit(buffer)) return std::make_unique<UnitReader>(where, context.sites, context.pages.findings);
  return std::make_unique<SlotReader>(where, buffer, number, context.sites, context.pages.findings);
}

}  // namespace

StreamReader::StreamReader(uint32_t hart, uint32_t number, const opstamp_buffer& buffer, HartContext& context,
                           TaskWindows& windows, Turns& turns)
    : where_(track_of_stream(hart, buffer, number)),
      number_(number),
      buffer_(buffer),
      context_(context),
      windows_(windows),
      turns_(turns),
      source_(source_for(where_, buffer, number, context)),
      clock_(marker_clock_mask(buffer)),
      lister_(where_, buffer, *source_, context) {}

void StreamReader::add_state(const Frame& frame) {
  state_ = from_bytes<opstamp_stream_state>(frame.payload);
  has_new_state_ = true;
  is_cut_ = (frame.header.flags & OPSTAMP_FRAME_IS_CUT) != 0;
  sums_.clear();
  if (value_of(state_.strays) != 0) lister_.note_strays();
  if (state_.has_op != 0) {
    lister_.know(state_.ops, {state_.op_id, state_.launch_serial, value_of(state_.op_cycle),
                              value_of(state_.op_markers_before)});
  }
}

void StreamReader::add(const Frame& frame) {
  source_->add(frame);
  switch (frame.header.kind) {
    case OPSTAMP_FRAME_STATE: return add_state(frame);
    case OPSTAMP_FRAME_SUMS:
      return each_in<opstamp_unwritten_sum>(frame.payload, [&](const opstamp_unwritten_sum& sum) {
        if (sums_.size() < OPSTAMP_DUMP_MAX_SUMS) sums_.push_back(sum);
      });
    case OPSTAMP_FRAME_SUMMARIES:
      return each_in<opstamp_op_summary>(frame.payload, [&](const opstamp_op_summary& op) {
        // Firmware may have sent one that a task was writing.
        if (op.serial == 0 || value_of(op.begin_cycle) > value_of(op.end_cycle)) return;
        lister_.know(op.serial,
                     {op.op_id, op.launch_serial, value_of(op.begin_cycle), value_of(op.markers_before),
                      value_of(op.end_cycle), value_of(op.markers_after)});
      });
    case OPSTAMP_FRAME_SLOTS:
    case OPSTAMP_FRAME_UNIT_WORDS:
      if (source_->records.size() < kRecordsInAPart || buffer_.level != 0 || buffer_.streams.count != 1)
        return;
      time_records(nullptr);
      return list_timed(UINT64_MAX, false);
    default: return;
  }
}

std::optional<uint64_t> StreamReader::handler_cycle() const {
  return is_entered_ ? last_entry_cycle_ : std::nullopt;
}

// A handler's one record is at its end. Its start goes after the last record that is no later, ahead of its
// markers.
void StreamReader::add_handlers_entries() {
  std::vector<LogRecord>& all = source_->records;
  const std::vector<LogRecord> fresh(all.begin() + static_cast<ptrdiff_t>(from_earlier_rounds_), all.end());
  all.resize(from_earlier_rounds_);
  size_t since = all.size();
  const auto add_entry = [&](uint64_t cycle, Trust trust) {
    if (std::exchange(last_entry_cycle_, cycle) == cycle && is_entered_) return;
    for (size_t i = since; i < all.size(); ++i) {
      const bool is_page =
          all[i].type == LogRecord::kPage && all[i].cycle <= cycle && (i == since || all[i].cycle < cycle);
      if (is_page || all[i].type == LogRecord::kGap || all[i].is_held) since = i + 1;
    }
    all.insert(all.begin() + static_cast<ptrdiff_t>(since),
               {.type = LogRecord::kEnter, .trust = trust, .cycle = cycle});
  };
  for (const LogRecord& record : fresh) {
    if (record.type == LogRecord::kLeave) {
      add_entry(record.cycle - record.value, record.value == UINT32_MAX ? Trust::kAmbiguous : Trust::kExact);
      is_entered_ = false;
    }
    all.push_back(record);
    if (record.type == LogRecord::kLeave) since = all.size();
  }
  if (!has_new_state_) return;
  if (state_.is_in_handler == 0) is_entered_ = false;
  if (state_.is_in_handler == 0 || last_entry_cycle_ == value_of(state_.handler_cycle)) return;
  add_entry(value_of(state_.handler_cycle), Trust::kExact);
  is_entered_ = true;
}

// With no round, only those that a record with a full time follows.
void StreamReader::time_records(const Round* round) {
  const std::span<LogRecord> all = source_->records;
  if (timed_ == all.size()) return;
  const std::vector<Window> windows =
      buffer_.level == 0 && !has_switches() ? windows_.since(number_, clock_.cycle()) : std::vector<Window>();
  const size_t first = timed_;
  timed_ += clock_.time_anchored(all.subspan(timed_), windows);
  const auto time_until = [&](size_t end, std::optional<uint64_t> cycle) {
    if (cycle && end > timed_ && clock_.time_before(all.subspan(timed_, end - timed_), *cycle, windows))
      timed_ = end;
  };
  if (round != nullptr) {
    time_until(all.size(), round->sent_by);
    time_until(from_earlier_rounds_, round->earlier_sent_by);
    if (round->is_last) clock_.time_last(all.subspan(std::exchange(timed_, all.size())), windows);
  }
  if (buffer_.level == 0 && !has_switches()) return;
  for (const LogRecord& record : all.subspan(first, timed_ - first)) {
    turns_.add(buffer_.level, record);
    if (has_switches()) windows_.add(record);
  }
}

void StreamReader::list_timed(uint64_t until_cycle, bool are_all) {
  std::vector<LogRecord>& all = source_->records;
  size_t count = 0;
  for (; count < timed_ && (all[count].cycle <= until_cycle || has_switches()); ++count) {
    if (all[count].type == LogRecord::kTotal) {
      last_totals_.push_back(all[count]);
    } else if (all[count].type != LogRecord::kPage) {
      last_totals_.clear();
    }
  }
  if (!has_switches()) lister_.list(all, count, are_all);
  all.erase(all.begin(), all.begin() + static_cast<ptrdiff_t>(count));
  timed_ -= count;
  from_earlier_rounds_ -= std::min(from_earlier_rounds_, count);
}

void StreamReader::end_round(const Round& round, bool is_still) {
  source_->end_round(state_, is_still && has_new_state_ && !is_cut_, round.is_last);
  if (buffer_.level != 0) add_handlers_entries();
  time_records(&round);
  if (state_.has_skipped != 0 && has_new_state_ && (buffer_.level != 0 || has_switches())) {
    turns_.lose(buffer_.level);
    if (has_switches()) windows_.add({.type = LogRecord::kSkipped});
  }
  if (is_cut_ && (buffer_.level != 0 || has_switches())) turns_.lose(buffer_.level);
  list_timed(round.list_until, true);
  from_earlier_rounds_ = source_->records.size();
  has_new_state_ = false;
  if (!round.is_last || has_switches()) return;
  std::vector<LogRecord> totals = unwritten_totals();
  lister_.catch_up(state_, totals, is_cut_);
}

// Totals are written when an op ends, so the latest are still in their slots. The hart may have stood where
// one is in both places.
std::vector<LogRecord> StreamReader::unwritten_totals() {
  std::vector<LogRecord> totals;
  const uint64_t sums_cycle = value_of(state_.sums_cycle);
  for (const opstamp_unwritten_sum& sum : sums_) {
    const auto is_written = [&](const LogRecord& total) {
      return total.site == sum.site && total.sums_cycle == sums_cycle;
    };
    if (std::ranges::any_of(last_totals_, is_written)) continue;
    context_.sites.note(sum.site);
    totals.push_back({.type = LogRecord::kTotal,
                      .site = sum.site,
                      .value = value_of(sum.total_cycles),
                      .sum = {sum.count, sum.min_cycles, sum.max_cycles},
                      .sums_cycle = sums_cycle});
  }
  unwritten_ = totals.size();
  return totals;
}

bool StreamReader::leave(const HartOp& op) {
  const uint64_t end_cycle = op.end_cycle.value_or(UINT64_MAX);
  if (has_switches()) return true;
  if (const std::vector<LogRecord>& waiting = source_->records; !waiting.empty()) {
    if ((timed_ > 0 ? waiting.front().cycle : clock_.earliest(waiting.front())) <= end_cycle) return false;
  }
  const uint64_t sums_cycle = value_of(state_.sums_cycle);
  const auto has_its_total = [&](const LogRecord& record) {
    return record.type == LogRecord::kTotal && record.sums_cycle <= end_cycle;
  };
  if ((state_.sums_key != 0 && sums_cycle >= op.begin_cycle && sums_cycle <= end_cycle) ||
      std::ranges::any_of(source_->records, has_its_total) ||
      (buffer_.level == 0 && windows_.was_last_stopped_in(number_, op.begin_cycle, end_cycle)))
    return false;
  return lister_.leave(op);
}

bool StreamReader::finish(uint64_t halt_cycle, const Stop& stop) {
  return !has_switches() && lister_.finish(halt_cycle, stop, is_entered_);
}

uint64_t StreamReader::stamped_markers() const {
  return lister_.markers() - unwritten_ + value_of(state_.strays) + 2 * lister_.ops() -
         (lister_.draft() != nullptr && lister_.draft()->is_own ? 1 : 0);
}

void StreamReader::report_loss(FrameSource source) const {
  if (has_switches()) return;
  Profile& profile = context_.pages.store.profile;
  const auto lose = [&](uint64_t markers, const std::string& text) {
    if (markers == 0) return;
    Finding finding = finding_at(FindingKind::kMarkersDropped, where_, text);
    finding.count = markers;
    profile.lost_markers += markers;
    profile.findings.add(std::move(finding));
  };
  const uint64_t forgotten = lister_.forgotten_ops();
  const uint64_t rest = lister_.unaccounted_markers() + kFrameMarkers * forgotten;
  const std::string launches = counted(forgotten, "launch") + ", with " + counted(rest, "marker");
  if (forgotten == 0) {
    lose(rest,
         fmt::format("lost {} to a full buffer, or in zones around its own ops", counted(rest, "marker")));
  } else if (source == FrameSource::kDump && !lister_.has_forgotten_later_ops()) {
    lose(rest, fmt::format("the buffer no longer holds the first {}; give it more room", launches));
  } else {
    lose(rest, fmt::format("lost {}; {}", launches, advice_on_loss(source)));
  }
  const bool is_main_line = where_.risc == Risc::kBrisc;
  const uint64_t strays = value_of(state_.strays);
  lose(strays,
       fmt::format("lost {} {}", counted(strays, "marker"),
                   is_main_line ? "outside any op; put them between opstamp_op_begin() and opstamp_op_end()"
                                : "as no page was free; give the buffer more room"));
  for (const auto& [count, place] :
       {std::pair(buffer_.untracked, "in tasks that have no track; raise OPSTAMP_PORT_TASKS"),
        {buffer_.unbuffered, "in interrupts that had no buffer; call opstamp_add_interrupt_buffer()"}}) {
    if (is_main_line)
      lose(value_of(count), fmt::format("lost {} {}", counted(value_of(count), "marker"), place));
  }
  if (!source_->is_in_doubt()) return;
  profile.findings.add(finding_at(
      FindingKind::kCorruptData, where_,
      "markers were written over one another, so an unknown number is lost. The likely cause is a handler "
      "without OPSTAMP_INTERRUPT(), or a task switch without opstamp_task_switch()"));
}

// With the records that still wait for their times.
std::optional<TrackNow> StreamReader::now() const {
  if (has_switches()) return std::nullopt;
  TrackNow now{where_};
  std::vector<std::pair<uint64_t, SiteId>> open;
  if (const RunDraft* draft = lister_.draft()) {
    if (draft->is_own) now.op_id = draft->op->op_id;
    now.serial = draft->op->serial;
    for (const RunDraft::Zone& zone : draft->open) {
      if (!zone.is_doubtful || source_->awaits_end(zone.tag)) open.emplace_back(zone.tag, zone.site);
    }
  }
  for (const LogRecord& record : source_->records) {
    if (record.is_end()) std::erase_if(open, [&](const auto& zone) { return zone.first == record.tag; });
    if (record.type != LogRecord::kBegin) continue;
    if (const std::optional<SiteId> site = context_.sites.peek(record.site))
      open.emplace_back(record.tag, *site);
  }
  for (const auto& [tag, site] : open) now.zones.push_back(site);
  return now.op_id || !open.empty() || where_.risc == Risc::kBrisc ? std::optional(now) : std::nullopt;
}

}  // namespace opstamp::harts
