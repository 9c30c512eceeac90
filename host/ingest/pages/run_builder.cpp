#include "host/ingest/pages/run_builder.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/text.hpp"

namespace opstamp {
namespace {

constexpr size_t kLastMarkers = 4;
// A kernel's own zones lie inside the firmware zone and the kernel zone.
constexpr uint32_t kUserDepth = 2;

Marker start_of(SiteId site, uint64_t cycle) {
  return {.cycle = cycle, .site = site, .type = MarkerType::kZoneStart};
}

}  // namespace

RunBuilder::RunBuilder(RunContext& context, const Origin& origin)
    : context_(context), run_{.origin = origin} {}

RunBuilder::Frame RunBuilder::frame_at(const Marker& begin) const {
  return {.begin = begin,
          .overhead_cycles = overhead_cycles_,
          .stall_cycles = run_.stall_cycles,
          .losses = losses_};
}

inline void RunBuilder::fill(Zone& zone, const Frame& frame, uint64_t end_cycle,
                             uint64_t own_overhead_cycles) const {
  zone.site = frame.begin.site;
  zone.begin_cycle = frame.begin.cycle;
  zone.end_cycle = end_cycle;
  zone.stall_cycles = run_.stall_cycles - frame.stall_cycles;
  zone.overhead_cycles = overhead_cycles_ - frame.overhead_cycles + own_overhead_cycles;
  if (frame.losses != losses_ || context_.is_from_dump) zone.overhead_cycles.reset();
}

void RunBuilder::close(const Frame& frame, Marker end, uint32_t depth, uint64_t own_overhead_cycles) {
  end.site = frame.begin.site;
  end.type = MarkerType::kZoneEnd;
  markers_.push_back(end);
  if (frame.begin.trust != Trust::kExact || end.trust != Trust::kExact || end.cycle < frame.begin.cycle)
    return;
  Zone zone{.depth = depth};
  fill(zone, frame, end.cycle, own_overhead_cycles);
  if (depth == 1) {
    kernel_zone_ = zone;
  } else {
    zones_.push_back(zone);
  }
}

void RunBuilder::begin_firmware(uint64_t cycle) {
  if (is_interrupt(origin().where.risc)) return;
  run_.firmware.begin_cycle = cycle;
  firmware_ = frame_at(markers_.emplace_back(start_of(SiteTable::firmware(origin().where), cycle)));
  firmware_->number = context_.orphans.begins_seen++;
  if (context_.orphans.known.contains(firmware_->number)) markers_.pop_back();
}

void RunBuilder::end_firmware(uint64_t cycle) {
  run_.firmware.end_cycle = cycle;
  if (kernel_zone_) {
    run_.kernel_overhead_cycles = kernel_zone_->overhead_cycles;
    zones_.push_back(*std::exchange(kernel_zone_, std::nullopt));
  }
  if (firmware_) close(*std::exchange(firmware_, std::nullopt), {.cycle = cycle}, 0, 0);
}

void RunBuilder::begin_kernel(uint64_t cycle) {
  if (run_.kernel.begin_cycle) return report(FindingKind::kUnpairedMarker, "the kernel zone begins twice");
  run_.kernel.begin_cycle = cycle;
  kernel_ = frame_at(markers_.emplace_back(start_of(SiteTable::kernel(origin().where.risc), cycle)));
  kernel_->number = context_.orphans.begins_seen++;
  if (context_.orphans.known.contains(kernel_->number)) markers_.pop_back();
}

void RunBuilder::end_kernel(uint64_t cycle) {
  for (const Frame& frame : std::exchange(stack_, {})) report_open(frame, std::nullopt);
  if (!run_.kernel.end_cycle) run_.kernel.end_cycle = cycle;
  if (kernel_) {
    close(*std::exchange(kernel_, std::nullopt), {.cycle = cycle}, 1, context_.costs.empty_kernel_cycles);
  } else if (!run_.is_damaged) {
    report(FindingKind::kUnpairedMarker, "the kernel zone ends without having begun");
  }
}

void RunBuilder::push(const Frame& frame) {
  if (stack_.size() == kMaxZoneDepth) {
    report(
        FindingKind::kCorruptData,
        fmt::format("zones nest deeper than the limit of {}; those open here were skipped", kMaxZoneDepth));
    forget_open_zones();
  }
  stack_.push_back(frame);
}

void RunBuilder::begin(const Marker& marker, uint64_t position) {
  Frame frame = frame_at(marker);
  frame.position = position;
  frame.number = context_.orphans.begins_seen++;
  if (!context_.orphans.known.contains(frame.number)) markers_.push_back(marker);
  push(frame);
}

bool RunBuilder::end(Marker marker, bool is_counted) {
  if (stack_.empty()) {
    if (depth_is_known_) {
      report(FindingKind::kUnpairedMarker,
             fmt::format("a zone ends at cycle {} with none open", marker.cycle));
    }
    return false;
  }
  const Frame& frame = stack_.back();
  const bool is_whole = frame.state == Frame::State::kWhole;
  if (is_whole) close(frame, marker, kUserDepth + stack_.size() - 1, context_.costs.empty_zone_cycles);
  if (frame.state == Frame::State::kDropped && !is_counted) ++run_.lost_markers;
  overhead_cycles_ += context_.costs.zone_cycles;
  stack_.pop_back();
  return is_whole;
}

void RunBuilder::point(const Marker& marker) {
  markers_.push_back(marker);
  if (marker.type != MarkerType::kZoneTotal) {
    overhead_cycles_ +=
        marker.type == MarkerType::kData ? context_.costs.data_cycles : context_.costs.event_cycles;
    return;
  }
  const uint64_t cost = uint64_t{marker.sum.count} * context_.costs.sum_cycles;
  overhead_cycles_ += cost;
  if (kernel_zone_ && kernel_zone_->overhead_cycles) *kernel_zone_->overhead_cycles += cost;
  // A pass is timed with 32 bits, so it can have wrapped only if the total leaves a whole wrap of the
  // kernel's time unaccounted for.
  if (kernel_zone_ && kernel_zone_->cycles() - std::min(kernel_zone_->cycles(), marker.value) > UINT32_MAX) {
    markers_.back().trust = Trust::kAmbiguous;
    report(FindingKind::kAmbiguousTime,
           fmt::format(
               "the kernel ran so long that a pass through the sum zone \"{}\" may have wrapped its 32 bits",
               context_.sites[marker.site].name));
  }
  if (run_.totals.size() < OPSTAMP_MAX_SUMS) run_.totals.push_back(markers_.back());
}

bool RunBuilder::add_plain_page(const opstamp_page& header, std::span<const uint32_t> words,
                                const ImageSymbols& symbols) {
  if (!context_.plain || stack_.size() + PlainPage::kMaxWords > kMaxZoneDepth) return false;
  PlainPage& page = *context_.plain;
  if (!page.decode(header, words, symbols, context_.costs, kUserDepth + stack_.size())) return false;
  Orphans& orphans = context_.orphans;
  const size_t begins = page.zones.size() - page.outer_ends.size() + page.left_open.size();
  const auto orphan = orphans.known.lower_bound(orphans.begins_seen);
  if (orphan != orphans.known.end() && *orphan < orphans.begins_seen + begins) return false;
  auto frame = stack_.rbegin();
  for (const PlainPage::Place& end : page.outer_ends) {
    if (frame == stack_.rend() || frame->state != Frame::State::kWhole ||
        frame->begin.trust != Trust::kExact || frame->begin.cycle > end.marker->cycle) {
      return false;
    }
    end.marker->site = frame->begin.site;
    fill(page.zones[end.zones()], *frame++, end.marker->cycle,
         end.overhead_cycles() + context_.costs.empty_zone_cycles);
  }
  stack_.erase(frame.base(), stack_.end());
  uint64_t number = orphans.begins_seen - page.outer_ends.size();
  for (const PlainPage::Place& begin : page.left_open) {
    // Members are set one by one: a wide copy of what was just stored in parts must wait for the stores.
    Frame& open = stack_.emplace_back();
    open.begin.cycle = begin.marker->cycle;
    open.begin.site = begin.marker->site;
    open.begin.type = MarkerType::kZoneStart;
    open.position = begin_position(header.sequence, begin.words());
    open.number = number++ + begin.zones();
    open.overhead_cycles = overhead_cycles_ + begin.overhead_cycles();
    open.stall_cycles = run_.stall_cycles;
    open.losses = losses_;
  }
  orphans.begins_seen += begins;
  overhead_cycles_ += page.overhead_cycles;
  flush();
  send(page.markers, page.zones);
  return true;
}

void RunBuilder::turn_page(uint64_t close_cycle, uint64_t open_cycle, bool stalled) {
  const uint64_t cycles = open_cycle - std::min(open_cycle, close_cycle);
  if (stalled) {
    const Frame frame = frame_at(markers_.emplace_back(start_of(SiteTable::stall(), close_cycle)));
    run_.stall_cycles += cycles;
    close(frame, {.cycle = open_cycle}, kUserDepth + stack_.size(), cycles);
  }
  overhead_cycles_ += cycles + context_.costs.turn_cycles;
}

void RunBuilder::lose(uint64_t markers) {
  run_.lost_markers += markers;
  ++losses_;
  if (kernel_zone_) kernel_zone_->overhead_cycles.reset();
}

void RunBuilder::begin_lost() { push({.state = Frame::State::kDropped}); }

void RunBuilder::end_lost() {
  if (stack_.empty()) {
    end({}, true);
    return;
  }
  if (stack_.back().state == Frame::State::kWhole) ++run_.lost_markers;
  orphan(stack_.back());
  stack_.pop_back();
}

void RunBuilder::orphan(const Frame& frame) {
  if (frame.state == Frame::State::kWhole) context_.orphans.found.insert(frame.number);
}

void RunBuilder::forget_open_zones() {
  resume(0, {});
  depth_is_known_ = false;
}

void RunBuilder::resume(uint32_t depth, std::span<const uint64_t> positions) {
  run_.is_damaged = true;
  lose(0);
  size_t same = 0;
  while (same < std::min({stack_.size(), positions.size(), size_t{depth}}) &&
         stack_[same].position == positions[same]) {
    ++same;
  }
  for (; stack_.size() > same; stack_.pop_back()) orphan(stack_.back());
  stack_.resize(std::min<size_t>(depth, kMaxZoneDepth), {.state = Frame::State::kDamaged});
}

Finding RunBuilder::finding(FindingKind kind, std::string_view text) const {
  Finding finding =
      finding_at(kind, origin().where, fmt::format("in op {}, {}", value_of(origin().op_id), text));
  finding.op_id = origin().op_id;
  finding.serial = origin().serial;
  return finding;
}

void RunBuilder::report(FindingKind kind, std::string_view text) {
  const uint32_t bit = 1U << static_cast<unsigned>(kind);
  if ((reported_kinds_ & bit) == 0) context_.findings.add(finding(kind, text));
  reported_kinds_ |= bit;
}

void RunBuilder::report_open(const Frame& frame, std::optional<uint64_t> halt_cycle) {
  if (frame.state != Frame::State::kWhole) {
    if (halt_cycle) run_.open_zones.emplace_back();
    return;
  }
  const Site& site = context_.sites[frame.begin.site];
  const std::string place = site.line == 0 ? "" : fmt::format(" ({}:{})", site.file, site.line);
  const uint64_t begin = frame.begin.cycle;
  Finding open = finding(
      FindingKind::kOpenZone,
      halt_cycle
          ? fmt::format("the zone \"{}\"{} had been open for {} when the run stopped", site.name, place,
                        counted(*halt_cycle - std::min(*halt_cycle, begin), "cycle"))
          : fmt::format("the zone \"{}\"{} began at cycle {} and never ended", site.name, place, begin));
  open.zone = site.name;
  context_.findings.add(std::move(open));
  if (halt_cycle) run_.open_zones.push_back({frame.begin.site, begin});
}

void RunBuilder::send(std::span<const Marker> markers, std::span<const Zone> zones) {
  if (!markers.empty()) context_.sink.markers(origin(), markers);
  if (!zones.empty()) context_.sink.zones(origin(), zones);
  run_.kept_markers += markers.size();
  const std::span newest = markers.last(std::min(markers.size(), kLastMarkers));
  std::vector<Marker>& last = run_.last_markers;
  last.erase(last.begin(), last.end() - std::min(last.size(), kLastMarkers - newest.size()));
  last.insert(last.end(), newest.begin(), newest.end());
}

void RunBuilder::flush() {
  if (markers_.empty() && zones_.empty()) return;
  send(markers_, zones_);
  markers_.clear();
  zones_.clear();
}

RiscRun RunBuilder::finish(std::optional<uint64_t> halt_cycle) {
  // Without a halt or an end, the rest of the run is in a part of the capture that is gone.
  if (!halt_cycle && !run_.firmware.end_cycle) run_.is_damaged = true;
  if (kernel_zone_) {
    kernel_zone_->overhead_cycles.reset();
    zones_.push_back(*kernel_zone_);
  }
  if (kernel_) stack_.insert(stack_.begin(), *kernel_);
  if (firmware_) stack_.insert(stack_.begin(), *firmware_);
  for (const Frame& frame : stack_) {
    if (run_.is_damaged && !halt_cycle) {
      orphan(frame);
    } else {
      report_open(frame, halt_cycle);
    }
  }
  flush();
  run_.halt_cycle = halt_cycle;
  if (!halt_cycle) run_.last_markers.clear();
  context_.sink.run_ended(run_);
  return std::move(run_);
}

}  // namespace opstamp
