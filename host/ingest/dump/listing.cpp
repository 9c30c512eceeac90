#include "host/ingest/dump/listing.hpp"

#include <fmt/core.h>

#include <cstring>
#include <deque>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "host/base/text.hpp"
#include "host/ingest/dump/stream_log.hpp"

namespace opstamp::dump {
namespace {

constexpr size_t kNone = SIZE_MAX;
constexpr uint64_t kFrameMarkers = 4;  // an op's firmware and kernel zones

// An op of the stream's own, or what it stamped during one of its hart's, or between two.
struct Draft {
  const LoggedOp* own = nullptr;
  uint32_t op_id = 0;
  uint64_t first_cycle = UINT64_MAX;
  uint64_t last_cycle = 0;
  std::vector<Listed> entries;
  std::vector<Listed> totals;
  std::vector<size_t> open;  // begins, by their places in the log
  uint64_t accounted = 0;    // markers that are kept, or were not meant to be
  bool has_noted_loss = false;
  std::vector<Finding> findings;
};

class Lister {
 public:
  Lister(Buffer& buffer, const StreamLog& hart, const Image& image, const MarkerCosts& costs,
         std::vector<Finding>& findings)
      : buffer_(buffer),
        log_(*buffer.log),
        records_(log_.records),
        hart_(hart),
        image_(image),
        costs_(costs),
        findings_(findings) {
    for (const auto& [serial, op] : log_.ops) own_ops_.push_back(&op);
    for (const auto& [serial, op] : hart_.ops) hart_ops_.emplace_back(serial, &op);
  }

  void list(uint64_t last_cycle) {
    pair();
    drafts_.resize(own_ops_.size());
    for (size_t i = 0; i < own_ops_.size(); ++i)
      drafts_[i] = {.own = own_ops_[i], .op_id = own_ops_[i]->op_id};
    for (const size_t place : in_order()) add(place);
    report_stream();
    for (Draft& draft : drafts_) {
      if (draft.own != nullptr) draft.first_cycle = draft.own->begin_cycle;
    }
    std::ranges::stable_sort(drafts_, {}, &Draft::first_cycle);
    for (Draft& draft : drafts_) finish(draft, last_cycle, &draft == &drafts_.back());
  }

 private:
  const ImageSite& site_of(const LogRecord& record) const {
    static const ImageSite kUnknown{.name = "unknown site"};
    const auto found = std::ranges::lower_bound(image_.sites, record.site, {}, &ImageSite::address);
    return found != image_.sites.end() && found->address == record.site ? *found : kUnknown;
  }

  std::string describe_zone(size_t begin) const {
    const ImageSite& site = site_of(records_[begin]);
    return fmt::format("\"{}\"{}", site.name,
                       site.line == 0 ? "" : fmt::format(" ({}:{})", site.file, site.line));
  }

  // An end names its begin's address, or else its name.
  void pair() {
    partners_.assign(records_.size(), kNone);
    std::unordered_map<uint16_t, std::vector<size_t>> by_place;
    std::unordered_map<std::string_view, std::vector<size_t>> by_name;
    const bool has_names = std::ranges::count(records_, LogRecord::kNamedEnd, &LogRecord::type) != 0;
    for (size_t i = 0; i < records_.size(); ++i) {
      const LogRecord& record = records_[i];
      if (record.type == LogRecord::kBegin) by_place[record.place].push_back(i);
      if (record.type == LogRecord::kBegin && has_names && !record.is_held && !record.is_open)
        by_name[site_of(record).name].push_back(i);
      if (record.type != LogRecord::kEnd && record.type != LogRecord::kNamedEnd) continue;
      std::vector<size_t>& begins =
          record.type == LogRecord::kEnd ? by_place[record.place] : by_name[site_of(record).name];
      while (!begins.empty() && partners_[begins.back()] != kNone) begins.pop_back();
      if (!begins.empty()) partners_[partners_[i] = begins.back()] = i;
    }
  }

  // Held begins that share a time nest as their ends do.
  std::vector<size_t> in_order() const {
    std::vector<size_t> order(records_.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order.begin(),
                      std::ranges::find_if(order, [&](size_t i) { return !records_[i].is_held; }), {},
                      [&](size_t i) { return std::pair(records_[i].cycle, ~partners_[i]); });
    return order;
  }

  size_t own_op_of(const LogRecord& record) const {
    const auto after = record.is_held
                           ? std::ranges::upper_bound(own_ops_, record.cycle, {}, &LoggedOp::begin_cycle)
                           : std::ranges::upper_bound(own_ops_, record.index, {}, &LoggedOp::first_marker);
    if (after == own_ops_.begin()) return kNone;
    const LoggedOp& op = **(after - 1);
    const bool is_inside =
        record.is_held ? record.cycle <= op.end_cycle.value_or(UINT64_MAX) : record.index < op.end_marker;
    return is_inside ? after - 1 - own_ops_.begin() : kNone;
  }

  // Where a marker outside the stream's own ops goes. Null if its op is no longer known.
  Draft* guest_draft(uint64_t cycle, uint64_t index) {
    const auto own_before =
        std::ranges::upper_bound(own_ops_, index, {}, &LoggedOp::first_marker) - own_ops_.begin();
    if (&log_ == &hart_ || (own_before == 0 && own_ops_.size() < log_.begun_ops)) return nullptr;
    const auto after =
        std::ranges::upper_bound(hart_ops_, cycle, {}, [](const auto& op) { return op.second->begin_cycle; });
    if (after == hart_ops_.begin() && !hart_ops_.empty() && after->first != 1) return nullptr;
    const LoggedOp* last = after == hart_ops_.begin() ? nullptr : (after - 1)->second;
    const bool is_inside = last != nullptr && cycle <= last->end_cycle.value_or(UINT64_MAX);
    const auto [entry, is_new] = guests_.try_emplace({own_before, last, is_inside}, drafts_.size());
    if (is_new) drafts_.push_back({.op_id = is_inside ? last->op_id : 0});
    return &drafts_[entry->second];
  }

  // A track takes its hart's op whenever it has no zone open.
  Draft* draft_of(size_t place) {
    const LogRecord& record = records_[place];
    if (const size_t op = own_op_of(record); op != kNone) return &drafts_[op];
    if (record.type == LogRecord::kTotal) return guest_draft(record.sums_cycle, record.index);
    if (guest_ == nullptr || guest_->open.empty()) guest_ = guest_draft(record.cycle, record.index);
    return guest_;
  }

  // A zone cannot be shown around one of its own task's ops.
  bool spans_own_op(size_t place) const {
    const LogRecord& begin = records_[place];
    const auto next = std::ranges::upper_bound(own_ops_, begin.index, {}, &LoggedOp::first_marker);
    return own_op_of(begin) == kNone && next != own_ops_.end() &&
           (partners_[place] == kNone || (*next)->first_marker <= records_[partners_[place]].index);
  }

  void add(size_t place) {
    const LogRecord& record = records_[place];
    if (!record.is_marker()) return add_other(record);
    if (record.type == LogRecord::kBegin &&
        ((record.is_held && !record.is_open && partners_[place] == kNone) || spans_own_op(place)))
      return;
    Draft* draft = draft_of(place);
    if (draft == nullptr) return;
    current_ = draft;
    if (!record.is_held) note_loss(*draft);
    const opstamp_costs& costs = log_.header.costs;
    Listed entry{record.cycle, record.value, record.site, Listed::kEvent,
                 static_cast<uint16_t>(record.trust)};
    if (record.type == LogRecord::kEnd || record.type == LogRecord::kNamedEnd) {
      if (!end_zone(*draft, place, entry)) return;
      spare_cost_ += costs.zone - costs_.zone_cycles * OPSTAMP_COST_PASSES;
    } else if (record.type == LogRecord::kBegin) {
      entry = {record.cycle, place, record.site, Listed::kBegin, entry.trust};
      draft->open.push_back(place);
    } else if (record.type == LogRecord::kTotal) {
      draft->totals.push_back(
          {record.sum.min_cycles, record.sum.max_cycles, record.sum.count, Listed::kPasses});
      entry.type = Listed::kTotal;
      if (draft->open.empty())
        spare_cost_ +=
            uint64_t{record.sum.count} * (costs.sum_zone - costs_.sum_cycles * OPSTAMP_COST_PASSES);
    } else {
      const bool is_data = record.type == LogRecord::kData;
      entry.type = is_data ? Listed::kData : Listed::kEvent;
      spare_cost_ += is_data ? costs.data - costs_.data_cycles * OPSTAMP_COST_PASSES
                             : costs.event - costs_.event_cycles * OPSTAMP_COST_PASSES;
    }
    ++draft->accounted;
    const uint64_t cycle = record.type == LogRecord::kTotal ? record.sums_cycle : record.cycle;
    draft->first_cycle = std::min(draft->first_cycle, cycle);
    draft->last_cycle = std::max(draft->last_cycle, cycle);
    (record.type == LogRecord::kTotal ? draft->totals : draft->entries).push_back(entry);
    if (record.trust != Trust::kExact) report_time(*draft, record.trust);
    add_spare_cost();
  }

  void add_other(const LogRecord& record) {
    if (record.type == LogRecord::kOpEnd || record.type == LogRecord::kOpBegin) current_ = nullptr;
    if (record.type == LogRecord::kLeave && guest_ != nullptr)
      abandon_unended(*guest_, 0, record.cycle, "its handler returned");
    if (record.type == LogRecord::kDamage) {
      const size_t op = own_op_of({.index = record.index});
      Draft* draft = op != kNone ? &drafts_[op] : current_;
      if (draft != nullptr) draft->entries.push_back({.type = Listed::kDamage});
    }
    if (record.type != LogRecord::kPage) return;
    spare_cost_ += log_.header.costs.page_turn;
    add_spare_cost();
  }

  void add_spare_cost() {
    if (spare_cost_ >= OPSTAMP_COST_PASSES && current_ != nullptr)
      current_->entries.push_back({.value = spare_cost_ / OPSTAMP_COST_PASSES, .type = Listed::kOverhead});
    spare_cost_ %= OPSTAMP_COST_PASSES;
  }

  // What a full buffer lost lies between the held begins and the rest.
  void note_loss(Draft& draft) const {
    if (!std::exchange(draft.has_noted_loss, true) && !draft.open.empty())
      draft.entries.push_back({.type = Listed::kLoss});
  }

  // Returns whether the end is kept.
  bool end_zone(Draft& draft, size_t place, Listed& entry) {
    const LogRecord& end = records_[place];
    const size_t begin = partners_[place];
    const auto found = std::ranges::find(draft.open.rbegin(), draft.open.rend(), begin);
    if (begin == kNone || found == draft.open.rend()) {
      const bool was_not_recorded =
          end.type == LogRecord::kEnd && begin == kNone && end.place == log_.scratch_place;
      if (was_not_recorded && log_.strays == 0) ++draft.accounted;
      if (begin != kNone || was_not_recorded || log_.has_lost_pages) return false;
      if (end.type == LogRecord::kEnd) has_stray_end_ = true;
      if (end.type == LogRecord::kNamedEnd)
        report(draft, FindingKind::kUnpairedMarker, place,
               fmt::format("OPSTAMP_END of {} has no OPSTAMP_BEGIN", describe_zone(place)));
      return false;
    }
    const size_t depth = draft.open.rend() - found - 1;
    abandon_unended(draft, depth + 1, end.cycle, describe_zone(begin) + " ended around it");
    if (draft.open.back() != begin && !is_in_doubt()) {
      report(draft, FindingKind::kUnpairedMarker, draft.open.back(),
             fmt::format("the zone {} ended while {}, which began inside it, was open. Both keep their "
                         "times. The likely cause is a "
                         "task switch without opstamp_task_switch()",
                         describe_zone(begin), describe_zone(draft.open.back())));
    }
    draft.open.erase(draft.open.begin() + static_cast<ptrdiff_t>(depth));
    entry = {end.cycle, begin, 0, Listed::kEnd, entry.trust};
    return true;
  }

  bool is_in_doubt() const { return log_.has_intruder || has_stray_end_; }

  // Those of the innermost zones, down to `depth`, that have no end in this draft.
  void abandon_unended(Draft& draft, size_t depth, uint64_t cycle, const std::string& when) {
    for (; draft.open.size() > depth; draft.open.pop_back()) {
      const size_t begin = draft.open.back();
      const size_t end = partners_[begin];
      if (end != kNone && own_op_of(records_[end]) == own_op_of(records_[begin])) return;
      draft.entries.push_back({.cycle = cycle, .type = Listed::kAbandon});
      std::string_view cause =
          "a longjmp or an exception out of it, or a task switch without opstamp_task_switch()";
      if (!records_[begin].is_open)
        cause = depth == 0 ? "an op that ends inside it" : "damage, or an OPSTAMP_BEGIN without its end";
      if (is_in_doubt()) cause = "a handler without OPSTAMP_INTERRUPT()";
      report(draft, FindingKind::kOpenZone, begin,
             fmt::format("the zone {} began at cycle {} and lost its end: {}. The likely cause is {}",
                         describe_zone(begin), records_[begin].cycle, when, cause));
    }
  }

  // Once for each kind and site, in a draft.
  void report(Draft& draft, FindingKind kind, size_t place, const std::string& text) const {
    const std::optional<std::string> zone =
        place == kNone ? std::nullopt : std::optional(site_of(records_[place]).name);
    if (std::ranges::any_of(draft.findings,
                            [&](const Finding& other) { return other.kind == kind && other.zone == zone; }))
      return;
    draft.findings.push_back(finding_in(kind, {buffer_.where, OpId{draft.op_id}}, text));
    draft.findings.back().zone = zone;
  }

  void report_time(Draft& draft, Trust trust) const {
    const uint32_t bits = std::min(log_.header.clock_bits, 32U);
    if (trust == Trust::kAmbiguous) {
      return report(draft, FindingKind::kAmbiguousTime, kNone,
                    fmt::format("markers may be early by multiples of 2^{} cycles; call opstamp_mark_clock() "
                                "on both sides of a long silence",
                                bits));
    }
    report(draft, FindingKind::kClockAnomaly, kNone,
           std::string("a marker's time is out of order, and its row is flagged") +
               (log_.header.clock_bits < 64 ? "; call opstamp_mark_clock() twice in each wrap of the counter"
                                            : ""));
  }

  uint64_t markers_of(const LoggedOp& op) const {
    return std::min(op.end_marker, log_.markers) - std::min(op.first_marker, log_.markers);
  }

  void report_stream() {
    const auto lose = [&](uint64_t markers, const std::string& text) {
      if (markers != 0)
        findings_.emplace_back(finding_at(FindingKind::kMarkersDropped, buffer_.where, text)).count = markers;
    };
    uint64_t accounted = 0;
    for (const Draft& draft : drafts_)
      accounted += draft.own != nullptr ? markers_of(*draft.own) : draft.accounted;
    const uint64_t forgotten =
        log_.begun_ops - std::min<uint64_t>(log_.begun_ops, own_ops_.size() + (is_beginning_op() ? 1 : 0));
    const uint64_t rest = log_.markers - std::min(log_.markers, accounted) + kFrameMarkers * forgotten;
    lose(rest, forgotten != 0
                   ? fmt::format("the buffer no longer holds the first {}, with {}; give it more room",
                                 counted(forgotten, "launch"), counted(rest, "marker"))
                   : fmt::format("lost {} to a full buffer, or in zones around its own ops",
                                 counted(rest, "marker")));
    lose(log_.strays,
         fmt::format("lost {} {}", counted(log_.strays, "marker"),
                     &log_ == &hart_
                         ? "outside any op; put them between opstamp_op_begin() and opstamp_op_end()"
                         : "as no page was free; give the buffer more room"));
    const uint64_t untracked = &log_ == &hart_ ? value_of(log_.header.untracked) : 0;
    lose(untracked, fmt::format("lost {} in tasks that have no track; raise OPSTAMP_PORT_TASKS",
                                counted(untracked, "marker")));
    if (!is_in_doubt()) return;
    findings_.push_back(finding_at(
        FindingKind::kCorruptData, buffer_.where,
        "markers were written over one another, so an unknown number is lost. The likely cause is a handler "
        "without OPSTAMP_INTERRUPT(), or a task switch without opstamp_task_switch()"));
  }

  // The hart stood where an op has been counted, but is not open yet.
  bool is_beginning_op() const { return log_.begun_ops > (log_.ops.empty() ? 0 : log_.ops.rbegin()->first); }

  void finish(Draft& draft, uint64_t dump_cycle, bool is_last) {
    if (draft.own == nullptr && draft.entries.empty() && draft.totals.empty()) return;
    std::vector<Listed> entries;
    const LoggedOp* op = draft.own;
    const bool has_ended =
        op != nullptr ? op->end_cycle.has_value() : draft.open.empty() && !(is_last && log_.is_in_handler);
    const uint64_t end_cycle =
        op != nullptr && op->end_cycle ? *op->end_cycle : std::max(draft.first_cycle, draft.last_cycle);
    if (op != nullptr) entries.push_back({.cycle = op->begin_cycle, .type = Listed::kOpBegin});
    const uint64_t lost = op != nullptr ? markers_of(*op) - std::min(markers_of(*op), draft.accounted) : 0;
    if (lost != 0 && !is_in_doubt()) entries.push_back({.value = lost, .type = Listed::kLoss});
    if (is_in_doubt() || (op != nullptr && op->end_cycle && op->end_marker > log_.markers))
      entries.push_back({.type = Listed::kDamage});
    if (has_ended && !log_.is_cut) abandon_unended(draft, 0, end_cycle, "its op ended");
    entries.insert(entries.end(), draft.entries.begin(), draft.entries.end());
    if (has_ended && op != nullptr) entries.push_back({.cycle = end_cycle, .type = Listed::kOpEnd});
    for (Listed& total : draft.totals) total.cycle = total.type == Listed::kTotal ? end_cycle : total.cycle;
    entries.insert(entries.end(), draft.totals.begin(), draft.totals.end());
    entries.push_back(has_ended ? Listed{.cycle = end_cycle, .type = Listed::kRunEnd}
                                : Listed{.cycle = dump_cycle, .type = Listed::kHalt});

    Run& run = buffer_.runs.emplace_back(
        Run{{.op_id = draft.op_id, .open_cycle = draft.first_cycle, .stream = kListedStream},
            end_cycle,
            !has_ended});
    run.is_guest = op == nullptr;
    run.findings = std::move(draft.findings);
    for (opstamp_page header = run.first; header.sequence * kListedInAPage < entries.size();
         ++header.sequence) {
      const std::span rest = std::span(entries).subspan(header.sequence * kListedInAPage);
      run.pages.push_back(listed_page(header, rest.first(std::min(rest.size(), kListedInAPage))));
    }
  }

  Buffer& buffer_;
  const StreamLog& log_;
  const std::vector<LogRecord>& records_;
  const StreamLog& hart_;  // its task 0
  const Image& image_;
  const MarkerCosts& costs_;
  std::vector<Finding>& findings_;
  std::vector<const LoggedOp*> own_ops_;
  std::vector<std::pair<uint32_t, const LoggedOp*>> hart_ops_;
  std::vector<size_t> partners_;
  std::deque<Draft> drafts_;  // those of its own ops come first
  std::map<std::tuple<ptrdiff_t, const LoggedOp*, bool>, size_t> guests_;
  Draft* guest_ = nullptr;
  Draft* current_ = nullptr;
  uint64_t spare_cost_ = 0;  // in parts of a cycle
  bool has_stray_end_ = false;
};

}  // namespace

PageWords listed_page(const opstamp_page& header, std::span<const Listed> entries) {
  PageWords words((sizeof header + entries.size_bytes()) / sizeof(uint32_t));
  std::memcpy(words.data(), &header, sizeof header);
  std::memcpy(&words[sizeof header / sizeof(uint32_t)], entries.data(), entries.size_bytes());
  return words;
}

void list_runs(std::vector<Buffer>& buffers, const Image& image, const MarkerCosts& costs,
               uint64_t last_cycle, std::vector<Finding>& findings) {
  const StreamLog unknown;
  for (Buffer& buffer : buffers) {
    if (!buffer.log || buffer.log->has_switches) continue;
    const auto hart = std::ranges::find(buffers, RiscAddress{0, buffer.where.core}, &Buffer::where);
    Lister(buffer, hart != buffers.end() && hart->log ? *hart->log : unknown, image, costs, findings)
        .list(last_cycle);
  }
}

}  // namespace opstamp::dump
