#include "host/ingest/harts/run_draft.hpp"

#include <fmt/core.h>

#include <utility>

namespace opstamp::harts {

RunDraft::RunDraft(const PageContext& hart, const opstamp_costs& costs, const RiscAddress& where,
                   std::shared_ptr<HartOp> of_op, const LoggedOp* own)
    : op(std::move(of_op)),
      is_own(own != nullptr),
      first_marker(own != nullptr ? own->first_marker : 0),
      costs_(costs),
      context_{hart.store, hart.sites, findings_, hart.own_costs, hart.on_zone},
      run_(context_, {where, op->op_id}) {
  ++op->holds;
  if (own == nullptr) return;
  last_cycle = own->begin_cycle;
  run_.begin_firmware(last_cycle);
  run_.begin_kernel(last_cycle);
}

std::string RunDraft::describe(SiteId site) const {
  const Site& place_in_source = context_.sites[site];
  return fmt::format(
      "\"{}\"{}", place_in_source.name,
      place_in_source.line == 0 ? "" : fmt::format(" ({}:{})", place_in_source.file, place_in_source.line));
}

void RunDraft::report(FindingKind kind, std::optional<SiteId> site, const std::string& text) {
  const std::optional<std::string> zone = site ? std::optional(context_.sites[*site].name) : std::nullopt;
  if (std::ranges::any_of(findings_.all(),
                          [&](const Finding& other) { return other.kind == kind && other.zone == zone; }))
    return;
  Finding finding = finding_in(kind, run_.origin(), text);
  finding.zone = zone;
  findings_.add(std::move(finding));
}

// The reader adds a marker's whole cycles, and these are the parts that are left.
void RunDraft::add_cost(uint64_t cost) {
  spare_cost_ += cost;
  run_.add_overhead(spare_cost_ / OPSTAMP_COST_PASSES);
  spare_cost_ %= OPSTAMP_COST_PASSES;
}

void RunDraft::count(const LogRecord& record, uint64_t cost) {
  // So that markers reach the store about as they were stamped, and a long run is not held back.
  constexpr uint64_t kMarkersInAFlush = 4096;
  if (++accounted % kMarkersInAFlush == 0) run_.flush();
  last_cycle = std::max(last_cycle, record.type == LogRecord::kTotal ? record.sums_cycle : record.cycle);
  add_cost(cost);
}

void RunDraft::turn_page(const LogRecord& page) {
  if (is_own || !open.empty()) turns_.push_back(page);
}

void RunDraft::add_turns(uint64_t until_cycle) {
  for (const LogRecord& page : turns_) {
    if (page.cycle > until_cycle) break;
    add_cost((page.site & OPSTAMP_TURN_FOR_HOST) != 0 ? costs_.turn_for_host : costs_.page_turn);
    if (page.value != 0)
      run_.turn_page(std::max(page.cycle - std::min(page.cycle, page.value), last_cycle), page.cycle, true);
  }
  turns_.clear();
}

void RunDraft::begin(const LogRecord& record, SiteId site) {
  add_turns(record.cycle);
  // The reader then reports it, and skips those.
  if (open.size() == RunReader::kMaxDepth) open.clear();
  run_.begin({record.cycle, 0, site, MarkerType::kZoneStart, record.trust}, record.tag);
  open.push_back({record.tag, site, record.cycle, record.is_open});
  count(record, 0);
}

void RunDraft::end(const LogRecord& record, size_t depth) {
  add_turns(record.cycle);
  run_.end_at(record.tag, {.cycle = record.cycle, .trust = record.trust});
  open.erase(open.begin() + static_cast<ptrdiff_t>(depth));
  count(record, costs_.zone % OPSTAMP_COST_PASSES);
}

void RunDraft::point(const LogRecord& record, SiteId site) {
  if (record.type == LogRecord::kTotal) {
    totals_.push_back({0, record.value, site, MarkerType::kZoneTotal, record.trust, record.sum});
    return count(record,
                 open.empty() ? uint64_t{record.sum.count} * (costs_.sum_zone % OPSTAMP_COST_PASSES) : 0);
  }
  add_turns(record.cycle);
  const bool is_data = record.type == LogRecord::kData;
  run_.point(
      {record.cycle, record.value, site, is_data ? MarkerType::kData : MarkerType::kEvent, record.trust});
  count(record, (is_data ? costs_.data : costs_.event) % OPSTAMP_COST_PASSES);
}

void RunDraft::orphan() {
  run_.end_lost();
  open.pop_back();
}

void RunDraft::abandon(uint64_t cycle, const std::string& when, std::string_view cause) {
  const Zone zone = open.back();
  open.pop_back();
  run_.abandon(cycle);
  report(FindingKind::kOpenZone, zone.site,
         fmt::format("the zone {} began at cycle {} and lost its end: {}. The likely cause is {}",
                     describe(zone.site), zone.cycle, when, cause));
}

void RunDraft::note_gap() {
  for (Zone& zone : open) zone.is_doubtful = true;
  run_.lose(0);
}

void RunDraft::add_totals(uint64_t cycle) {
  for (Marker& total : totals_) {
    total.cycle = cycle;
    run_.point(total);
  }
}

EndedRun RunDraft::take(std::optional<uint64_t> halt_cycle) {
  op->last_cycle = std::max(op->last_cycle, halt_cycle.value_or(last_cycle));
  RiscRun run = run_.finish(halt_cycle);
  return {op, std::move(run), findings_.all()};
}

EndedRun RunDraft::finish(std::optional<uint64_t> end_cycle) {
  if (is_own) op->end_cycle = end_cycle.value_or(last_cycle);
  if (end_cycle) {
    add_turns(*end_cycle);
    last_cycle = *end_cycle;
    if (is_own) run_.end_kernel(*end_cycle);
  }
  add_totals(last_cycle);
  if (end_cycle) run_.end_firmware(*end_cycle);
  return take(std::nullopt);
}

EndedRun RunDraft::halt(uint64_t cycle) {
  add_turns(cycle);
  add_totals(last_cycle);
  return take(cycle);
}

}  // namespace opstamp::harts
