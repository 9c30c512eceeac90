#include "host/render/text/live_text.hpp"

#include <fmt/format.h>

#include <numeric>
#include <utility>

#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/render/text/summary.hpp"
#include "host/render/text/text_table.hpp"
#include "host/store/core_spans.hpp"

namespace opstamp {
namespace {

constexpr size_t kOpsAtOnce = 40;
constexpr size_t kFindingsAtOnce = 10;
constexpr size_t kTopZones = 5;
constexpr size_t kTracksShown = 12;

std::string op_text(OpId op_id, std::string_view name) {
  const bool has_name = !name.empty() && name != "(unnamed)";
  return fmt::format("op {}{}", value_of(op_id), has_name ? " \"" + printable(name) + '"' : "");
}

}  // namespace

std::string LiveText::ns_text(uint64_t cycles) const {
  return grouped(to_ns(static_cast<int64_t>(cycles), profile_.run.chip));
}

void LiveText::add_zone(SiteId site, uint64_t cycles) {
  if (index_of(site) >= zones_.size()) zones_.resize(index_of(site) + 1);
  Zone& zone = zones_[index_of(site)];
  zone = {zone.passes + 1, zone.cycles + cycles, std::max(zone.longest_cycles, cycles)};
}

void LiveText::add_op(const FinishedOp& op) {
  ops_ += op.is_further_part ? 0 : 1;
  if (++new_ops_ > kOpsAtOnce) return;
  Hull kernel;
  const std::vector<CoreSpan> cores = core_spans(op.runs);
  for (const CoreSpan& core : cores) kernel.add(core.kernel);
  const Cycles cycles = length_of(kernel.interval());
  const std::string place =
      has_harts(profile_.run.chip.arch) && op.runs.size() == 1
          ? printable(describe(op.runs.front().origin.where, profile_.run))
          : fmt::format("device {}, {}", op.device, counted(cores.size(), unit_of(profile_.run.chip.arch)));
  op_lines_ += fmt::format("{} on {}: {}\n", op_text(op.op_id, op.name), place,
                           cycles ? ns_text(*cycles) + " ns" : "no end");
}

std::string LiveText::take_lines(bool with_findings) {
  std::string lines = std::exchange(op_lines_, {});
  if (const uint64_t ops = std::exchange(new_ops_, 0); ops > kOpsAtOnce)
    lines += fmt::format("... and {}\n", counted(ops - kOpsAtOnce, "more op"));
  const std::vector<Finding>& findings = profile_.findings.all();
  if (!with_findings || shown_findings_ >= findings.size()) return lines;
  const std::span fresh = std::span(findings).subspan(std::exchange(shown_findings_, findings.size()));
  for (const Finding& finding : fresh.first(std::min(fresh.size(), kFindingsAtOnce)))
    lines += finding_line(finding, profile_.findings);
  if (fresh.size() > kFindingsAtOnce)
    lines += fmt::format("... and {}\n", counted(fresh.size() - kFindingsAtOnce, "more finding"));
  return lines;
}

std::string LiveText::top_zones() const {
  std::vector<uint32_t> sites(zones_.size());
  std::iota(sites.begin(), sites.end(), 0);
  std::erase_if(sites, [&](uint32_t site) { return zones_[site].passes == 0; });
  if (sites.empty()) return "";
  std::ranges::stable_sort(sites, std::greater(), [&](uint32_t site) { return zones_[site].cycles; });
  sites.resize(std::min(sites.size(), kTopZones));
  TextTable table({{"top zones", true}, {"passes"}, {"total ns"}, {"longest ns"}});
  for (const uint32_t site : sites) {
    const Zone& zone = zones_[site];
    table.add({printable(profile_.sites[SiteId{site}].name), grouped(zone.passes), ns_text(zone.cycles),
               ns_text(zone.longest_cycles)});
  }
  return table.render() + '\n';
}

std::string LiveText::describe_now(const TrackNow& track) const {
  std::vector<std::string> path;
  if (track.op_id) path.push_back(op_text(*track.op_id, track.op_name));
  for (const SiteId site : track.zones) path.push_back(printable(profile_.sites[site].name));
  return printable(describe(track.where, profile_.run)) +
         (path.empty() ? ": between ops" : fmt::format(": in {}", fmt::join(path, " > ")));
}

std::string LiveText::status(std::span<const TrackNow> tracks, uint64_t lost_markers, size_t columns) const {
  const Findings& findings = profile_.findings;
  std::string text = fmt::format("-- so far: {} finished, {} lost, {}, {}\n", counted(ops_, "op"),
                                 counted(lost_markers, "marker"), counted(findings.errors(), "error"),
                                 counted(findings.all().size() - findings.errors(), "warning"));
  text += top_zones();
  for (const TrackNow& track : tracks.first(std::min(tracks.size(), kTracksShown)))
    text += describe_now(track) + '\n';
  if (tracks.size() > kTracksShown) text += fmt::format("... and {} more\n", tracks.size() - kTracksShown);
  std::string fitted;
  for (size_t start = 0, end = 0; (end = text.find('\n', start)) != std::string::npos; start = end + 1)
    fitted.append(first_columns(std::string_view(text).substr(start, end - start), columns - 1)) += '\n';
  return fitted;
}

}  // namespace opstamp
