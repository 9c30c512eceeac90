#include "host/render/text/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "host/base/hart_set.hpp"
#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/render/text/text_table.hpp"

namespace opstamp {
namespace {

constexpr size_t kHeadRows = 16;
constexpr size_t kTailRows = 4;
constexpr size_t kFindingsOfAKind = 3;
constexpr size_t kHaltedRiscs = 20;
constexpr size_t kNameColumns = 32;

std::vector<std::string> cells_of(const Ops& ops, size_t row, const Chip& chip) {
  if (ops.kind(row) == OpKind::kSignpost) return {fmt::format("-- {} --", printable(ops.name[row]))};
  if (ops.kind(row) == OpKind::kHost)
    return {std::to_string(ops.op_id.or_zero(row)), shortened_to(printable(ops.name[row]), kNameColumns),
            "host"};
  const auto ns = [&](const Cycles& cycles) -> std::string {
    if (!cycles) return "-";
    const int64_t value = to_ns(*cycles, chip);
    return value < 0 ? "-" + grouped(-value) : grouped(value);
  };
  return {std::to_string(ops.op_id.or_zero(row)),
          shortened_to(printable(ops.name[row]), kNameColumns) +
              (ops.replay.or_zero(row) != 0 ? fmt::format(" (replay {})", ops.replay.or_zero(row)) : ""),
          std::to_string(ops.device.or_zero(row)),
          std::to_string(ops.cores.or_zero(row)),
          ns(length_of(ops.kernel(row))),
          ns(ops.core_min_cycles[row]),
          ns(ops.gap_cycles[row]),
          grouped(ops.markers.or_zero(row)),
          ops.findings[row]};
}

std::string render_ops(const Ops& ops, const Chip& chip) {
  bool any_findings = false;
  for (size_t row = 0; row < ops.size() && !any_findings; ++row) any_findings = !ops.findings[row].empty();
  TextTable table({{"id"},
                   {"op", true},
                   {"device"},
                   {unit_of(chip.arch) + "s"},
                   {"kernel ns"},
                   {"fastest " + unit_of(chip.arch)},
                   {"gap ns"},
                   {"markers"},
                   {any_findings ? "findings" : "", true}});
  const size_t hidden = ops.size() > kHeadRows + kTailRows + 1 ? ops.size() - kHeadRows - kTailRows : 0;
  for (size_t i = 0; i < ops.size(); ++i) {
    if (i == kHeadRows && hidden > 0) {
      table.add({fmt::format("... {} in ops_perf_results.csv ...", counted(hidden, "more row"))});
      i += hidden;
    }
    table.add(cells_of(ops, i, chip));
  }
  return table.render();
}

std::string render_clocks(const Profile& profile, const Ops& ops) {
  std::optional<Estimate> skew;
  size_t widest = 0;
  for (size_t row = 0; row < ops.size(); ++row) {
    const std::optional<Estimate> next = ops.start_skew_ns[row];
    if (!next || (skew && next->value <= skew->value)) continue;
    skew = next;
    widest = row;
  }
  if (!skew) return "";
  std::string text;
  for (const DeviceClock& clock : profile.clocks) {
    text += fmt::format("Device {}'s clock is {:+.0f} \u00b1 {:.0f} ns from the host's", clock.device,
                        clock.offset_ns, clock.offset_error_ns);
    const bool is_drift_known = clock.drift_ppm && clock.drift_error_ppm < kMaxDriftPpm;
    text += is_drift_known ? fmt::format(", and drifts {:+.1f} \u00b1 {:.1f} ppm.\n", *clock.drift_ppm,
                                         clock.drift_error_ppm)
                           : ".\n";
  }
  return text + fmt::format("The widest start skew over devices is op {}'s: {:.0f} \u00b1 {:.0f} ns.\n",
                            ops.op_id.or_zero(widest), skew->value, skew->error);
}

std::string render_findings(const Findings& findings, std::string_view rest) {
  std::string text;
  std::map<FindingKind, size_t> counts;
  for (const Finding& finding : findings.all()) {
    if (++counts[finding.kind] > kFindingsOfAKind) continue;
    text += finding_line(finding, findings);
  }
  for (const auto& [kind, count] : counts) {
    if (count <= kFindingsOfAKind) continue;
    text += fmt::format("... and {} more {} {}\n", grouped(count - kFindingsOfAKind), name_of(kind), rest);
  }
  return text;
}

std::string loss_text(const Profile& profile) {
  if (profile.findings.may_hide_loss())
    return profile.lost_markers == 0 ? "an unknown number" : "at least " + grouped(profile.lost_markers);
  return profile.lost_markers == 0 ? "none" : grouped(profile.lost_markers);
}

std::string audit_text(const Profile& profile) {
  const size_t mismatches = profile.findings.count(FindingKind::kAuditMismatch);
  const FrameInfo link = profile.run.frames.value_or(FrameInfo{});
  const uint64_t slack = uint64_t{link.slack_cycles} + (link.cycles_per_tick > 1 ? link.cycles_per_tick : 0);
  std::string text = mismatches > 0
                         ? "Audit FAILED with " + counted(mismatches, "mismatch") + "."
                         : fmt::format("Audit passed: {} match the retire trace, {}.",
                                       counted(profile.audited_markers, "marker"),
                                       slack == 0 ? "cycle for cycle" : "within " + counted(slack, "cycle"));
  if (profile.unaudited_harts == 0) return text;
  return text + " The testbench gave no retirements of " + describe_harts(profile.unaudited_harts) + ".";
}

std::string render_verdict(const Profile& profile) {
  const Findings& findings = profile.findings;
  const size_t warnings = findings.all().size() - findings.errors();
  std::string text = findings.ok() ? "OK" : "FAILED with " + counted(findings.errors(), "error");
  if (warnings > 0)
    text += fmt::format("{} {}", findings.ok() ? " with" : " and", counted(warnings, "warning"));
  text += ": " + counted(profile.launches, "launch");
  const size_t wrong = findings.count(FindingKind::kWrongResult);
  const std::string results =
      profile.checked_results == 0
          ? ""
          : fmt::format("{} of {} match the host's computation.\n", grouped(profile.checked_results - wrong),
                        counted(profile.checked_results, "result"));
  if (!profile.run.profiled) {
    return text +
           " with markers compiled out. Durations are from the retire trace; op ids were not checked.\n" +
           results;
  }
  text += fmt::format(", {}, {} lost.", counted(profile.markers, "marker"), loss_text(profile));
  if (!profile.ids_checked) {
    if (profile.id_check.empty()) text += " Op ids were not checked; give --expect FILE to check them.";
  } else if (findings.ok() && profile.id_check_is_whole) {
    text += " Every op id matches the host's.";
  }
  if (!profile.id_check.empty()) text += '\n' + printable(profile.id_check);
  if (profile.run.audited) text += '\n' + audit_text(profile);
  return text + "\n" + results;
}

std::string render_marker(const Marker& marker, const Profile& profile) {
  const std::string name = printable(name_of(profile.sites[marker.site], profile.run));
  switch (marker.type) {
    case MarkerType::kZoneStart: return "begin " + name;
    case MarkerType::kZoneEnd: return "end " + name;
    case MarkerType::kEvent: return "event " + name;
    default: return fmt::format("{} = {}", name, marker.value);
  }
}

std::string render_halt(const HaltReport& halt, const Profile& profile) {
  const std::string place = printable(describe_place(halt.stop));
  const std::string trap = halt.stop.trap ? fmt::format("    trap: {}\n", describe(*halt.stop.trap)) : "";
  const bool is_idle = !halt.run && !halt.stop.trap;
  std::string text =
      fmt::format("  {}: {}op {} \"{}\", {}\n{}", printable(describe(halt.stop.where, profile.run)),
                  is_idle ? "idle outside " : "", value_of(halt.run ? halt.run->origin.op_id : halt.op_id),
                  printable(halt.op_name), place, trap);
  if (!halt.run) return text;
  const RiscRun& run = *halt.run;
  const uint64_t now = run.halt_cycle.value_or(0);
  for (auto next = run.open_zones.begin(); next != run.open_zones.end();) {
    const auto known =
        std::find_if(next, run.open_zones.end(), [](const OpenZone& zone) { return zone.site.has_value(); });
    if (known != next) {
      text += fmt::format("    in {} with no known begin, which was lost\n", counted(known - next, "zone"));
      next = known;
      continue;
    }
    const OpenZone& zone = *next++;
    const Site& site = profile.sites[*zone.site];
    text += fmt::format("    in {}{}, open for {}\n", printable(name_of(site, profile.run)),
                        site.line == 0 ? "" : fmt::format(" ({}:{})", printable(site.file), site.line),
                        counted(now - std::min(now, zone.begin_cycle), "cycle"));
  }
  std::vector<std::string> last;
  last.reserve(run.last_markers.size());
  for (const Marker& marker : run.last_markers)
    last.push_back(fmt::format("{} @{}", render_marker(marker, profile), marker.cycle));
  return last.empty() ? text : text + fmt::format("    last markers: {}\n", fmt::join(last, ", "));
}

}  // namespace

std::string finding_line(const Finding& finding, const Findings& findings) {
  return fmt::format("{}: {}: {}\n", findings.is_error(finding.kind) ? "error" : "warning",
                     name_of(finding.kind), printable(finding.message));
}

std::string finding_lines(const Findings& findings) {
  constexpr size_t kMost = 10;
  std::string text;
  size_t shown = 0;
  for (const bool errors : {true, false}) {
    for (const Finding& finding : findings.all()) {
      if (findings.is_error(finding.kind) != errors || ++shown > kMost) continue;
      text += finding_line(finding, findings);
    }
  }
  if (shown > kMost)
    text += fmt::format("{}: opstamp decode writes them all.\n", counted(shown - kMost, "more finding"));
  return text;
}

std::string render_halts(const Profile& profile, size_t max_riscs) {
  if (profile.halts.empty()) return "";
  std::vector<const HaltReport*> halts;
  halts.reserve(profile.halts.size());
  for (const HaltReport& halt : profile.halts) halts.push_back(&halt);
  std::ranges::stable_sort(halts, {}, [](const HaltReport* halt) {
    const bool in_kernel = halt->run && halt->run->kernel.begin_cycle && !halt->run->kernel.end_cycle;
    return std::tuple(!halt->stop.trap, !in_kernel, !halt->run);
  });
  const std::string noun = has_harts(profile.run.chip.arch) ? "hart" : "RISC";
  std::string text = "The run was stopped. Each " + noun + ", with its open zones from the outermost in:\n";
  for (size_t i = 0; i < std::min(halts.size(), max_riscs); ++i) text += render_halt(*halts[i], profile);
  if (halts.size() > max_riscs)
    text += fmt::format("  ... {} in reports/halt.txt\n", counted(halts.size() - max_riscs, "more " + noun));
  return text;
}

std::string summary_text(const Profile& profile, const Ops& ops, std::string_view rest) {
  std::string text;
  for (const std::string& part :
       {ops.empty() ? "" : render_ops(ops, profile.run.chip), render_clocks(profile, ops),
        render_halts(profile, kHaltedRiscs), render_findings(profile.findings, rest)}) {
    if (!part.empty()) text += part + "\n";
  }
  return text + render_verdict(profile);
}

}  // namespace opstamp
