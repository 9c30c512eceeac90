#include "host/ingest/harts/lister.hpp"

#include <fmt/core.h>

#include <utility>

namespace opstamp::harts {

void Lister::know(uint64_t number, const LoggedOp& op) {
  if (number < ops_) return;
  const auto [entry, is_new] = known_.try_emplace(number, op);
  if (!is_new && op.end_cycle) entry->second = op;
}

bool Lister::has_end_ahead(uint64_t tag) {
  if (!ends_ahead_) {
    ends_ahead_.emplace();
    for (size_t i = 0; i < ahead_.size(); ++i) {
      if (ahead_[i].is_end()) ends_ahead_->emplace(ahead_[i].tag, i);
    }
  }
  return ends_ahead_->contains(tag);
}

// Held begins that share a time nest as their ends do.
void Lister::order_held(std::span<LogRecord> records) {
  const auto end = std::ranges::find(records, false, &LogRecord::is_held);
  std::ranges::stable_sort(records.begin(), end, {}, [&](const LogRecord& begin) {
    return std::pair(begin.cycle, has_end_ahead(begin.tag) ? ~ends_ahead_->at(begin.tag) : 0);
  });
}

void Lister::list(std::span<LogRecord> records, size_t count, bool are_all) {
  ahead_ = records;
  sees_all_ = are_all;
  for (size_t i = 0; i < count; ++i) {
    if (records[i].type == LogRecord::kGap) order_held(records.subspan(i + 1));
    add(records[i]);
  }
  if (count == records.size()) end_op_if_passed(markers_);
  if (late_totals_) end_guest(late_totals_);
  ahead_ = {};
  ends_ahead_.reset();
}

void Lister::add(const LogRecord& record) {
  if (!record.is_held) last_cycle_ = std::max(last_cycle_, record.type == LogRecord::kGap ? 0 : record.cycle);
  if (record.is_marker()) return add_marker(record);
  switch (record.type) {
    case LogRecord::kOpBegin:
      if (record.tag <= ops_) return;
      end_op_unseen();
      forget_ops(record.tag - 1);
      is_damaged_here_ = false;
      return begin_op(record.tag,
                      {static_cast<uint32_t>(record.value), record.site, record.cycle, record.index});
    case LogRecord::kOpEnd:
      if (std::exchange(is_in_forgotten_op_, false) && is_main_line()) hart_.line.remember(record.cycle);
      return end_op(record.cycle, record.index);
    case LogRecord::kLostOpEnd: return end_op_unseen();
    case LogRecord::kLeave:
      if (draft_) close_unended(*draft_, 0, record.cycle, "its handler returned");
      return;
    case LogRecord::kGap: return skip_to(record.index, record.tag);
    case LogRecord::kDamage:
      is_damaged_here_ = true;
      if (draft_) draft_->note_damage();
      return;
    case LogRecord::kPage:
      markers_ = record.index;
      if (draft_) draft_->turn_page(record);
      return;
    default: return;
  }
}

void Lister::add_marker(const LogRecord& record) {
  if (record.is_held && !takes_held(record)) return;
  if (!record.is_held) {
    end_op_if_passed(record.index);
    markers_ = record.index + 1;
  }
  is_damaged_here_ = false;
  RunDraft* draft = draft_for(record);
  if (draft == nullptr) return;
  if (record.is_end()) {
    if (!add_end(*draft, record)) return;
  } else if (record.type == LogRecord::kBegin) {
    add_begin(*draft, record);
  } else {
    draft->point(record, site_of(*draft, record));
  }
  check(*draft, record);
}

// A zone that was open before the gap comes again, which shows that it still was after it.
bool Lister::takes_held(const LogRecord& record) {
  if (draft_) {
    const auto same = std::ranges::find(draft_->open, record.tag, &RunDraft::Zone::tag);
    if (same != draft_->open.end() && record.is_open) same->is_doubtful = false;
    if (same != draft_->open.end()) return false;
  }
  if (record.cycle < cycle_before_gap_ || (!record.is_open && sees_all_ && !has_end_ahead(record.tag)))
    return false;
  if (!draft_ || !draft_->is_own) return true;
  const auto op = known_.find(ops_);
  if (op != known_.end() && record.cycle > op->second.end_cycle.value_or(UINT64_MAX)) end_op_unseen();
  return !draft_ || record.cycle >= draft_->op->begin_cycle;
}

SiteId Lister::site_of(RunDraft& draft, const LogRecord& record) {
  if (const std::optional<SiteId> site = hart_.sites.find(record.site)) return *site;
  draft.report(FindingKind::kCorruptData, std::nullopt, "a marker names no site of the firmware");
  return hart_.pages.store.profile.sites.intern({"unknown site"});
}

void Lister::add_begin(RunDraft& draft, const LogRecord& record) {
  const SiteId site = site_of(draft, record);
  // Of the zones that a gap left in doubt, those have ended whose ends cannot come, and so has one that
  // begins again.
  size_t depth = draft.open.size();
  for (size_t i = depth; i-- > 0 && draft.open[i].is_doubtful && !has_end_ahead(draft.open[i].tag);) {
    if (draft.open[i].site == site || (depth == i + 1 && !may_end(draft.open[i]))) depth = i;
  }
  while (draft.open.size() > depth) draft.orphan();
  draft.begin(record, site);
  if (!record.is_held) return;
  draft.lose(0);
  draft.open.back().is_doubtful = !record.is_open;
}

// Returns whether the end is kept.
bool Lister::add_end(RunDraft& draft, const LogRecord& record) {
  const auto found =
      std::ranges::find(draft.open.rbegin(), draft.open.rend(), record.tag, &RunDraft::Zone::tag);
  if (found == draft.open.rend()) {
    if (record.is_unrecorded && !has_gaps_ && !has_strays_) ++draft.accounted;
    if (record.type == LogRecord::kNamedEnd && record.tag == 0 && !has_gaps_) {
      const SiteId site = site_of(draft, record);
      draft.report(FindingKind::kUnpairedMarker, site,
                   fmt::format("OPSTAMP_END of {} has no OPSTAMP_BEGIN", draft.describe(site)));
    }
    return false;
  }
  const size_t depth = draft.open.rend() - found - 1;
  const SiteId site = found->site;
  if (depth + 1 < draft.open.size())
    close_unended(draft, depth + 1, record.cycle, draft.describe(site) + " ended around it");
  if (depth + 1 < draft.open.size() && !slots_.is_in_doubt()) {
    draft.report(
        FindingKind::kUnpairedMarker, draft.open.back().site,
        fmt::format("the zone {} ended while {}, which began inside it, was open. Both keep their times. "
                    "The likely cause is a task switch without opstamp_task_switch()",
                    draft.describe(site), draft.describe(draft.open.back().site)));
  }
  draft.end(record, depth);
  return true;
}

// Those of the innermost zones, down to `depth`, that have no end in sight.
void Lister::close_unended(RunDraft& draft, size_t depth, uint64_t cycle, const std::string& when) {
  const bool is_over = draft.op->end_cycle && draft.is_own;
  while (draft.open.size() > depth && (is_over || !has_end_ahead(draft.open.back().tag))) {
    std::string_view cause =
        "a longjmp or an exception out of it, or a task switch without opstamp_task_switch()";
    if (!draft.open.back().was_open)
      cause = depth == 0 ? "an op that ends inside it" : "damage, or an OPSTAMP_BEGIN without its end";
    if (slots_.is_in_doubt()) cause = "a handler without OPSTAMP_INTERRUPT()";
    draft.open.back().is_doubtful ? draft.orphan() : draft.abandon(cycle, when, cause);
  }
}

void Lister::check(RunDraft& draft, const LogRecord& record) {
  if (const std::string fault = hart_.audit.check(record); !fault.empty())
    draft.report(FindingKind::kAuditMismatch, std::nullopt, fault);
  if (record.trust == Trust::kAmbiguous) {
    draft.report(
        FindingKind::kAmbiguousTime, std::nullopt,
        fmt::format("markers may be early by multiples of 2^{} cycles; call opstamp_mark_clock() on both "
                    "sides of a long silence",
                    std::min(buffer_.clock_bits, 32U)));
  } else if (record.trust == Trust::kAnomalous) {
    draft.report(
        FindingKind::kClockAnomaly, std::nullopt,
        std::string("a marker's time is out of order, and its row is flagged") +
            (buffer_.clock_bits < 64 ? "; call opstamp_mark_clock() twice in each wrap of the counter" : ""));
  }
}

// A guest takes its hart's op whenever it has no zone open. Null if the op is no longer known.
RunDraft* Lister::draft_for(const LogRecord& record) {
  if (draft_ && draft_->is_own) return draft_.get();
  if (is_main_line() || is_in_forgotten_op_) return nullptr;
  const bool is_total = record.type == LogRecord::kTotal;
  const uint64_t cycle = is_total ? record.sums_cycle : record.cycle;
  if (!is_total && draft_ && !draft_->open.empty() && !draft_->open.front().is_doubtful) return draft_.get();
  const std::optional<OpLine::Place> place = hart_.line.at(cycle);
  if (draft_ && place == draft_->place) return draft_.get();
  while (!is_total && draft_ && !draft_->open.empty() && draft_->open.back().is_doubtful &&
         !has_end_ahead(draft_->open.back().tag))
    draft_->orphan();
  if (!is_total && draft_ && !draft_->open.empty()) return draft_.get();
  if (!place) return nullptr;
  const bool is_late = is_total && draft_ && (!draft_->open.empty() || cycle < draft_->last_cycle);
  std::unique_ptr<RunDraft>& draft = is_late ? late_totals_ : draft_;
  if (draft && draft->place != *place) end_guest(draft);
  if (!draft) draft = guest_draft(*place, cycle);
  return draft.get();
}

std::unique_ptr<RunDraft> Lister::guest_draft(const OpLine::Place& place, uint64_t cycle) {
  std::shared_ptr<HartOp> op = place.op;
  if (!op) {
    op = std::make_shared<HartOp>(HartOp{.where = where_, .is_between_ops = true, .begin_cycle = cycle});
    hart_.on_op(op);
  }
  auto draft = std::make_unique<RunDraft>(hart_.pages, buffer_.costs, where_, op, nullptr);
  draft->place = place;
  draft->last_cycle = cycle;
  return draft;
}

// An op of its own has all of the stream's markers up to its end, and has lost those that it does not hold.
void Lister::account_for(RunDraft& draft, uint64_t end_marker) {
  const uint64_t markers = draft.is_own ? end_marker - std::min(end_marker, draft.first_marker) : 0;
  accounted_ += std::max(markers, draft.accounted);
  if (slots_.is_in_doubt()) {
    draft.note_damage();
  } else if (markers > draft.accounted) {
    draft.lose(markers - draft.accounted);
  }
}

// A zone cannot be shown around one of its own task's ops, so any that is still open is lost.
void Lister::end_guest(std::unique_ptr<RunDraft>& draft) {
  while (!draft->open.empty()) draft->orphan();
  account_for(*draft, 0);
  if (draft->op->is_between_ops) draft->op->end_cycle = draft->last_cycle;
  hart_.on_run(draft->finish(draft->last_cycle));
  draft.reset();
}

bool Lister::leave(const HartOp& op) {
  if (!draft_ || draft_->op.get() != &op) return true;
  if (!draft_->open.empty()) return false;
  end_guest(draft_);
  return true;
}

void Lister::begin_op(uint64_t number, const LoggedOp& op) {
  if (draft_) end_guest(draft_);
  ops_ = number;
  is_in_forgotten_op_ = op_has_gap_ = false;
  const auto own = std::make_shared<HartOp>(HartOp{
      where_, OpId{op.op_id}, op.launch_serial, std::exchange(newly_forgotten_, 0), false, op.begin_cycle});
  if (is_main_line()) hart_.line.begin(own, number);
  hart_.on_op(own);
  draft_ = std::make_unique<RunDraft>(hart_.pages, buffer_.costs, where_, own, &op);
  if (slots_.is_in_doubt() || is_damaged_here_) draft_->note_damage();
  last_cycle_ = std::max(last_cycle_, op.begin_cycle);
  check(*draft_, {.type = LogRecord::kOpBegin, .cycle = op.begin_cycle, .value = op.op_id});
  known_.erase(known_.begin(), known_.lower_bound(number));
}

void Lister::end_op(std::optional<uint64_t> cycle, uint64_t end_marker) {
  if (!draft_ || !draft_->is_own) return;
  RunDraft& draft = *draft_;
  draft.op->end_cycle = cycle.value_or(draft.last_cycle);
  close_unended(draft, 0, *draft.op->end_cycle, "its op ended");
  account_for(draft, end_marker);
  markers_ = std::max(markers_, end_marker);
  if (cycle) {
    last_cycle_ = std::max(last_cycle_, *cycle);
    check(draft, {.type = LogRecord::kOpEnd, .cycle = *cycle});
  } else {
    draft.lose(kFrameMarkers);
    draft.report(FindingKind::kMarkersDropped, std::nullopt,
                 "the op's end was lost, so its row has no duration");
  }
  hart_.on_run(draft.finish(cycle));
  draft_.reset();
}

// By its summary, if it has one.
void Lister::end_op_unseen() {
  if (!draft_ || !draft_->is_own) return;
  const auto op = known_.find(ops_);
  const bool is_known = op != known_.end() && op->second.end_cycle;
  end_op(is_known ? op->second.end_cycle : std::nullopt, is_known ? op->second.end_marker : 0);
}

// The record of its end may have been in a gap.
void Lister::end_op_if_passed(uint64_t markers) {
  if (!op_has_gap_) return;
  if (const auto op = known_.find(ops_); op != known_.end() && op->second.end_marker <= markers)
    end_op_unseen();
}

void Lister::forget_ops(uint64_t until_number) {
  if (until_number <= ops_) return;
  if (draft_) end_guest(draft_);
  has_forgotten_later_ops_ = forgotten_ops_ != ops_;
  forgotten_ops_ += until_number - ops_;
  newly_forgotten_ += until_number - ops_;
  ops_ = until_number;
  is_in_forgotten_op_ = true;
  if (is_main_line()) hart_.line.forget();
}

// Each op that began in the gap keeps its row if it has a summary. The last may still be open.
void Lister::skip_to(uint64_t markers, uint64_t ops) {
  has_gaps_ = true;
  cycle_before_gap_ = last_cycle_;
  if (draft_) draft_->note_gap();
  while (ops_ < ops) {
    end_op_unseen();
    const auto next = known_.upper_bound(ops_);
    forget_ops(next == known_.end() ? ops : std::min(ops, next->first - 1));
    if (ops_ < ops) begin_op(next->first, next->second);
  }
  op_has_gap_ = true;
  markers_ = std::max(markers_, markers);
}

void Lister::catch_up(const opstamp_stream_state& state, std::span<LogRecord> totals, bool is_cut) {
  // The hart may have stood where an op has been counted, but is not open yet.
  const bool is_beginning = state.ops == ops_ + 1 && !known_.contains(state.ops) && state.has_dropped == 0;
  const uint64_t ops =
      std::max<uint64_t>(state.ops - (is_beginning ? 1 : 0), known_.empty() ? 0 : known_.rbegin()->first);
  if (is_cut) add({.type = LogRecord::kDamage});
  const bool is_over = known_.contains(ops_) && known_.at(ops_).end_cycle;
  if (ops > ops_ || state.has_dropped != 0 || slots_.may_lack_frames() || (is_cut && is_over))
    skip_to(markers_ + value_of(state.dropped), ops);
  if (known_.contains(ops_) && known_.at(ops_).end_cycle) end_op_unseen();
  for (LogRecord& total : totals) {
    total.index = markers_ + (&total - totals.data());
    total.cycle = std::max(last_cycle_, total.sums_cycle);
  }
  list(totals, totals.size(), true);
}

bool Lister::finish(uint64_t halt_cycle, const Stop& stop, bool is_in_handler) {
  while (draft_ && !draft_->open.empty() && draft_->open.back().is_doubtful) draft_->orphan();
  if (draft_ && !draft_->is_own && draft_->open.empty() && !is_in_handler) end_guest(draft_);
  if (!draft_) return false;
  RunDraft& draft = *draft_;
  account_for(draft, markers_);
  draft.op->stops.push_back(stop);
  // A task may wait in a zone while its hart's op ends.
  draft.op->is_hung = draft.op->is_hung || draft.is_own || !is_task(where_.risc);
  hart_.on_run(draft.halt(halt_cycle));
  draft_.reset();
  return true;
}

uint64_t Lister::unaccounted_markers() const {
  return markers_ - std::min(markers_, accounted_ + (draft_ ? draft_->accounted : 0));
}

}  // namespace opstamp::harts
