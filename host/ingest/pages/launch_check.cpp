#include "host/ingest/pages/launch_check.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "host/base/text.hpp"
#include "host/ingest/harts/hart_findings.hpp"

namespace opstamp {
namespace {

std::string describe_replay(uint32_t trace_id, uint32_t replay) {
  return trace_id == 0 && replay == 0 ? "" : fmt::format(" in replay {} of trace {}", replay, trace_id);
}

std::string describe_op(const Launch& launch) {
  return fmt::format("op {} \"{}\"{}", value_of(launch.op_id), launch.name,
                     describe_replay(launch.trace_id, launch.replay));
}

Finding about(const Launch& launch, FindingKind kind, const RiscAddress& where, std::string_view text) {
  Finding finding = finding_at(kind, where, text);
  finding.op_id = launch.op_id;
  finding.serial = launch.serial;
  return finding;
}

const RiscRun* run_of(const std::vector<RiscRun>& runs, const RiscAddress& where) {
  const auto found =
      std::ranges::find_if(runs, [&](const RiscRun& run) { return run.origin.where == where; });
  return found == runs.end() ? nullptr : &*found;
}

bool is_open(const Interval& interval) { return interval.begin_cycle && !interval.end_cycle; }

// How likely a RISC is to be the cause of a hang: in its kernel, in firmware, or out of the launch.
int suspicion(const RiscRun* run) {
  if (run == nullptr || run->firmware.end_cycle) return 0;
  return is_open(run->kernel) ? 2 : 1;
}

}  // namespace

LaunchCheck::Pending& LaunchCheck::open(Launch launch) {
  newest_serial_ = std::max(newest_serial_, launch.serial);
  Pending& pending = pending_[launch.serial];
  pending = {next_order_++, std::move(launch)};
  for (uint32_t device = 0; device < run_.devices; ++device) pending.runs_by_device[device];
  return pending;
}

void LaunchCheck::expect(Launch launch) {
  if (pending_.contains(launch.serial)) {
    return findings_.add(
        {FindingKind::kCorruptData,
         fmt::format("the capture lists launch {} twice; the second was skipped", launch.serial)});
  }
  // Serials count up, so those passed over were in the damaged part.
  constexpr uint32_t kMaxLostLaunches = 64;
  while (capture_is_damaged_ && launch.serial - newest_serial_ - 2 < kMaxLostLaunches) {
    open({newest_serial_ + 1, OpId::kUntagged, "(unknown)"}).is_known = false;
  }
  open(std::move(launch));
}

void LaunchCheck::add(RiscRun run) {
  const Origin& origin = run.origin;
  if (capture_is_damaged_ && origin.serial > newest_serial_) {
    open({origin.serial, origin.op_id, "(unknown)"}).is_known = false;
  }
  const auto pending = pending_.find(origin.serial);
  if (pending == pending_.end() || !pending->second.runs_by_device.contains(origin.where.device)) {
    // A late part of the dispatcher's work on a launch that has ended is no launch.
    if (origin.where.core != kDispatchCore) report_unexpected(run);
    return;
  }
  pending->second.runs_by_device[origin.where.device].push_back(std::move(run));
}

void LaunchCheck::report_unexpected(const RiscRun& run) {
  if (!checks_ids_) return;
  const Origin& origin = run.origin;
  Finding finding = finding_at(FindingKind::kUnexpectedLaunch, origin.where,
                               fmt::format("ran op {} as launch {}, which the host was not waiting for there",
                                           value_of(origin.op_id), origin.serial));
  finding.op_id = finding.actual = origin.op_id;
  finding.serial = origin.serial;
  findings_.add(std::move(finding));
}

void LaunchCheck::end(const LaunchEnd& end) {
  const auto pending = pending_.find(end.serial);
  if (pending == pending_.end() || !pending->second.runs_by_device.contains(end.device)) {
    if (capture_is_damaged_) return;
    return findings_.add({FindingKind::kCorruptData,
                          fmt::format("the capture ends launch {} on device {}, which it never began",
                                      end.serial, end.device)});
  }
  for (const TracedRun& traced : end.traced) {
    const Launch& launch = pending->second.launch;
    add({{traced.where, launch.op_id, traced.serial, launch.trace_id, launch.replay},
         traced.firmware,
         traced.kernel,
         0});
  }
  settle(pending->second, end.device, &end, false);
  if (pending->second.runs_by_device.empty()) pending_.erase(pending);
}

void LaunchCheck::finish(bool is_cut) {
  for (auto& [serial, pending] : pending_) {
    while (!pending.runs_by_device.empty())
      settle(pending, pending.runs_by_device.begin()->first, nullptr, is_cut);
  }
  pending_.clear();
}

void LaunchCheck::settle(Pending& pending, uint16_t device, const LaunchEnd* end, bool is_cut) {
  const Launch& launch = pending.launch;
  std::vector<RiscRun> runs = std::move(pending.runs_by_device.extract(device).mapped());
  std::ranges::stable_sort(runs, {}, [](const RiscRun& run) { return run.origin.where; });
  const std::optional<uint64_t> dispatcher_cycles = take_dispatcher_runs(launch, runs);
  if (end != nullptr && end->outcome == Outcome::kCancelled && runs.empty()) return;
  if (!are_only_interrupts(runs) && !std::exchange(pending.has_row, true)) ++launches_;
  if (!pending.is_known && !runs.empty()) pending.launch.op_id = runs.front().origin.op_id;
  std::string own_name = launch.name;
  if (namer_) pending.launch.name = namer_(launch, device);
  for (const RiscRun& run : runs) report_loss(launch, run);
  if (pending.is_known && checks_ids_) check_ids(pending, runs);
  const bool was_stopped = end != nullptr ? end->outcome != Outcome::kDone : is_cut;
  if (!was_stopped && checks_ids_) check_presence(pending, device, runs);
  if (end != nullptr) {
    for (RiscRun& run : runs) check_clock(launch, *end, run);
    report_stops(launch, *end, runs);
  }
  if (end == nullptr || !pending.is_known) {
    findings_.add({.kind = end == nullptr && is_cut ? FindingKind::kTruncated : FindingKind::kCorruptData,
                   .message = fmt::format("device {}: the capture lacks the host's record of the {} of {}",
                                          device, end == nullptr ? "end" : "start", describe_op(launch)),
                   .device = device,
                   .op_id = launch.op_id,
                   .serial = launch.serial});
  }
  on_launch_({pending.order, launch, device, end, runs, dispatcher_cycles});
  pending.launch.name = std::move(own_name);
}

void LaunchCheck::report_wrong_id(const Launch& launch, const Origin& origin) {
  if (origin.op_id == launch.op_id && origin.trace_id == launch.trace_id && origin.replay == launch.replay)
    return;
  Finding finding =
      about(launch, FindingKind::kOpIdMismatch, origin.where,
            fmt::format("expected {}, but the firmware stamped op {}{}", describe_op(launch),
                        value_of(origin.op_id), describe_replay(origin.trace_id, origin.replay)));
  finding.expected = launch.op_id;
  finding.actual = origin.op_id;
  findings_.add(std::move(finding));
}

// The dispatcher is no worker, and handles each launch in several parts.
std::optional<uint64_t> LaunchCheck::take_dispatcher_runs(const Launch& launch, std::vector<RiscRun>& runs) {
  std::optional<uint64_t> cycles;
  for (; !runs.empty() && runs.back().origin.where.core == kDispatchCore; runs.pop_back()) {
    const Interval& zone = runs.back().firmware;
    if (!cycles && checks_ids_ && !launch.cores.empty()) report_wrong_id(launch, runs.back().origin);
    cycles =
        cycles.value_or(0) + (zone.begin_cycle && zone.end_cycle ? *zone.end_cycle - *zone.begin_cycle : 0);
  }
  return cycles;
}

// Leaves one run for each RISC that the launch was sent to.
void LaunchCheck::check_ids(const Pending& pending, std::vector<RiscRun>& runs) {
  const Launch& launch = pending.launch;
  std::vector<RiscRun> kept;
  for (RiscRun& run : runs) {
    const Origin& origin = run.origin;
    const bool is_repeat = !kept.empty() && kept.back().origin.where == origin.where;
    if (std::ranges::find(launch.cores, origin.where.core) == launch.cores.end()) {
      report_unexpected(run);
      continue;
    }
    if (!is_repeat) {
      report_wrong_id(launch, origin);
      kept.push_back(std::move(run));
      continue;
    }
    Finding finding = about(launch, FindingKind::kDuplicateLaunch, origin.where,
                            fmt::format("{} was sent once, and ran again as op {}; its row has the first run",
                                        describe_op(launch), value_of(origin.op_id)));
    finding.expected = launch.op_id;
    finding.actual = origin.op_id;
    findings_.add(std::move(finding));
  }
  runs = std::move(kept);
}

void LaunchCheck::check_presence(const Pending& pending, uint16_t device, const std::vector<RiscRun>& runs) {
  const Launch& launch = pending.launch;
  std::set<RiscAddress> seen;
  for (const RiscRun& run : runs) {
    seen.insert(run.origin.where);
    if (run.firmware.end_cycle) continue;
    findings_.add(about(launch, FindingKind::kCorruptData, run.origin.where,
                        fmt::format("the last markers of {} are gone", describe_op(launch))));
  }
  for (const CoreCoord& core : launch.cores) {
    for (const Risc risc : kRiscs) {
      if (seen.contains({device, core, risc})) continue;
      Finding finding =
          about(launch, FindingKind::kMissingLaunch, {device, core, risc},
                fmt::format("expected {}, but there is no record that it ran{}", describe_op(launch),
                            capture_is_damaged_ ? "; it may be in the damaged part of the capture" : ""));
      finding.expected = launch.op_id;
      findings_.add(std::move(finding));
    }
  }
}

void LaunchCheck::check_clock(const Launch& launch, const LaunchEnd& end, RiscRun& run) {
  for (const auto& cycle :
       {run.firmware.begin_cycle, run.kernel.begin_cycle, run.kernel.end_cycle, run.firmware.end_cycle}) {
    if (!run.clock_is_sound || !cycle || (*cycle >= end.sent_cycle && *cycle <= end.done_cycle)) continue;
    run.clock_is_sound = false;
    findings_.add(
        about(launch, FindingKind::kClockAnomaly, run.origin.where,
              fmt::format("{} ran between cycles {} and {}, but this tile's clock read {}; the RISC is "
                          "left out of the op's spans",
                          describe_op(launch), end.sent_cycle, end.done_cycle, *cycle)));
  }
}

void LaunchCheck::report_loss(const Launch& launch, const RiscRun& run) {
  if (run.lost_markers == 0) return;
  const std::optional<uint32_t> fitting = buffer_that_fits(run.record_bytes);
  std::string advice =
      fitting
          ? fmt::format("buffer_bytes = {} would have fitted them", *fitting)
          : fmt::format(
                "they take {}, more than the largest buffer_bytes of {} holds, so use on_full = \"stall\"",
                counted(run.record_bytes, "byte"), kMaxBufferBytes);
  // The unit does not say how large the lost ones were.
  if (run_.profiler.stamp == Stamp::kUnit) advice = "raise buffer_bytes, or use on_full = \"stall\"";
  if (run_.is_from_dump) advice = advice_on_loss(run_.frames.value_or(FrameInfo{}).source);
  const std::string cause =
      run_.frames && run.is_damaged ? "to damage, or to a full buffer" : "to a full buffer; " + advice;
  Finding finding =
      about(launch, FindingKind::kMarkersDropped, run.origin.where,
            fmt::format("{} lost {} of its {} {}", describe_op(launch), grouped(run.lost_markers),
                        counted(run.lost_markers + run.kept_markers, "marker"), cause));
  finding.count = run.lost_markers;
  findings_.add(std::move(finding));
}

void LaunchCheck::report_stops(const Launch& launch, const LaunchEnd& end, const std::vector<RiscRun>& runs) {
  int worst = 0;
  for (const Stop& stop : end.stops) worst = std::max(worst, suspicion(run_of(runs, stop.where)));
  for (const Stop& stop : end.stops) {
    const RiscRun* run = run_of(runs, stop.where);
    halts_.push_back(
        {stop, launch.op_id, launch.name, suspicion(run) > 0 ? std::optional(*run) : std::nullopt});
    // The profile outlasts the store.
    if (halts_.back().run) halts_.back().run->rows.reset();
    if (stop.trap) {
      findings_.add(about(launch, FindingKind::kTrap, stop.where,
                          fmt::format("{} trapped at {}: {}", describe_op(launch), describe_place(stop),
                                      describe(*stop.trap))));
    } else if (end.outcome == Outcome::kHung && suspicion(run) == worst) {
      findings_.add(
          about(launch, FindingKind::kHang, stop.where,
                fmt::format("{} was still running after {}, at {}", describe_op(launch),
                            counted(end.done_cycle - end.sent_cycle, "cycle"), describe_place(stop))));
    }
  }
  if (end.outcome == Outcome::kInterrupted) {
    findings_.add({.kind = FindingKind::kTruncated,
                   .message = fmt::format("device {}: {} was interrupted", end.device, describe_op(launch)),
                   .device = end.device,
                   .op_id = launch.op_id,
                   .serial = launch.serial});
  }
}

}  // namespace opstamp
