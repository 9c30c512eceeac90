#include "host/render/html/report_page.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/base/files.hpp"
#include "host/base/graph/arguments.hpp"
#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/query/report/merge.hpp"
#include "host/query/report/report.hpp"
#include "host/render/html/advice_json.hpp"
#include "host/render/html/code_json.hpp"
#include "host/render/html/fitting.hpp"
#include "host/render/html/html_page.hpp"
#include "host/render/html/html_report.hpp"
#include "host/render/html/json.hpp"
#include "host/render/html/op_notes.hpp"
#include "host/render/html/waits_json.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp {
namespace page {

std::string_view report_html();

namespace {

constexpr size_t kListedFindings = 100;  // of each kind
constexpr size_t kListedHalts = 100;
constexpr size_t kBytesPerNoteLine = 50;

// Rooms, in bytes of the file. The op table gets what the other parts leave.
constexpr size_t kFileBytes = 25'000'000;
constexpr size_t kSpareBytes = 20'000;     // for the members' names, and the sentences about cuts
constexpr size_t kFindingsBytes = 50'000;  // of each kind
constexpr size_t kSitesBytes = 2'000'000;
constexpr size_t kLanesBytes = 3'000'000;  // beyond their packed spans
constexpr size_t kBytesPerOpRow = 200;
constexpr size_t kHugeLimit = size_t{1} << 40;  // stands for any greater one, so that no sum wraps

// Lengths of text.
constexpr size_t kMessageBytes = 2000;
constexpr size_t kHaltsBytes = 100'000;

// Sentences that tell the reader what the file lacks.
using Cuts = std::vector<std::string>;

// A caller who raises a limit wants a larger file.
size_t file_bytes(const PageLimits& limits) {
  const auto raised = [&](size_t PageLimits::*limit) {
    return std::clamp<size_t>(limits.*limit, PageLimits{}.*limit, kHugeLimit) - PageLimits{}.*limit;
  };
  return kFileBytes + raised(&PageLimits::timeline_bytes) / 3 * 4 + raised(&PageLimits::note_bytes) +
         raised(&PageLimits::op_rows) * kBytesPerOpRow;
}

// With zeros after the bytes, in place of padding.
std::string base64(std::string bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  bytes.append((3 - bytes.size() % 3) % 3, '\0');
  std::string text(bytes.size() / 3 * 4, '\0');
  char* out = text.data();
  for (const char* in = bytes.data(); in != bytes.data() + bytes.size(); in += 3) {
    const uint32_t bits =
        static_cast<uint8_t>(in[0]) << 16 | static_cast<uint8_t>(in[1]) << 8 | static_cast<uint8_t>(in[2]);
    for (const int shift : {18, 12, 6, 0}) *out++ = kDigits[bits >> shift & 63];
  }
  return text;
}

std::string halts_text(const Profile& profile, Cuts& cuts) {
  const std::string whole = render_halts(profile, kListedHalts);
  std::string text;
  for (size_t at = 0; at < whole.size();) {
    const size_t end = std::min(whole.find('\n', at), whole.size());
    text += graph::shortened(whole.substr(at, end - at), kMessageBytes) + whole.substr(end, 1);
    at = end + 1;
  }
  text = graph::shortened(std::move(text), kHaltsBytes);
  if (text != whole)
    cuts.emplace_back("The list of where each RISC was is cut; reports/halt.txt has it whole.");
  return text;
}

Json findings_json(const report::Source& source, Cuts& cuts) {
  Json kinds = Json::object();
  std::map<std::string, size_t> bytes;
  bool has_cut = false;
  for (const report::Problem& problem : source.findings) {
    Json& kind = kinds[problem.kind];
    if (kind.is_null()) kind = {{"isError", problem.is_error}, {"count", 0}, {"messages", Json::array()}};
    kind["count"] = kind["count"].get<size_t>() + 1;
    Json& messages = kind["messages"];
    if (messages.size() == kListedFindings || bytes[problem.kind] > kFindingsBytes) continue;
    bytes[problem.kind] +=
        page_bytes_of(messages.emplace_back(graph::shortened(problem.message, kMessageBytes)));
    has_cut |= problem.message.size() > kMessageBytes;
  }
  if (has_cut)
    cuts.push_back(fmt::format("Findings are cut to {} bytes; findings.json has them whole.", kMessageBytes));
  return kinds;
}

Json verdict_json(const Loaded& input, const report::Source& source, Cuts& cuts) {
  const Profile& profile = input.profile;
  return {{"hasMarkers", input.kind != InputKind::kOpsCsv && profile.run.profiled},
          {"idsChecked", profile.ids_checked},
          {"idCheck", profile.id_check},
          {"idCheckIsWhole", profile.id_check_is_whole},
          {"launches", profile.launches},
          {"markers", profile.markers},
          {"lost", profile.lost_markers},
          {"mayHideLoss", profile.findings.may_hide_loss()},
          {"audited", profile.run.audited ? Json(profile.audited_markers) : Json()},
          {"results", profile.checked_results},
          {"findings", findings_json(source, cuts)},
          {"halts", halts_text(profile, cuts)}};
}

std::optional<int64_t> rounded(const report::Number& value) {
  return value && std::abs(*value) < 1e17 ? std::optional<int64_t>(std::llrint(*value)) : std::nullopt;
}

void append_whole(std::string& text, const auto& number) {
  if (number) {
    fmt::format_to(std::back_inserter(text), FMT_COMPILE(",{}"), *number);
  } else {
    text += ",null";
  }
}

void append_tenths(std::string& text, const report::Number& value) {
  text.append(",").append(rounded(value) ? text_of(std::rint(*value * 10) / 10) : "null");
}

// Each row's launch, which its devices share, and for the row that stands for them all, their merged time.
struct Merges {
  explicit Merges(const std::vector<report::Line>& lines) : launches(lines.size()) {
    std::iota(launches.begin(), launches.end(), 0);
    if (!report::has_several_devices(lines)) return;
    size_t number = 0;
    for (const std::vector<size_t>& group : report::group_launches(lines)) {
      std::vector<report::Line> members;
      for (const size_t row : group) {
        launches[row] = number;
        members.push_back(lines[row]);
      }
      ++number;
      if (members.size() == 1) continue;
      const report::Line merged = report::merge_group(std::move(members));
      times_ns[*std::ranges::find(group, merged.id, [&](size_t row) { return lines[row].id; })] =
          merged.time_ns;
    }
  }

  std::vector<size_t> launches;
  std::map<size_t, report::Number> times_ns;
};

// What many rows have in common, held once.
class Kinds {
 public:
  explicit Kinds(size_t name_bytes) : cutter_(name_bytes) {}

  size_t place_of(const report::RatedLine& op) {
    const auto [entry, is_new] =
        places_.try_emplace({op.kind(), &op.name(), &op.findings(), &op.description(), op.bound});
    if (is_new) {
      // Most texts start with the name, and an array holds only what follows it.
      const auto from_name = [&](std::string_view text) {
        return text.starts_with(op.name()) ? Json::array({cutter_.name(text.substr(op.name().size()))})
                                           : Json(cutter_.name(text));
      };
      entry->second =
          table_.place_of({static_cast<int>(op.kind()), cutter_.name(op.name()), from_name(op.label),
                           op.bound, graph::shortened(op.findings(), kMessageBytes),
                           from_name(report::stack_name(op, report::GroupBy::kMemory)), category_of(op)});
    }
    return entry->second;
  }
  Table& table() { return table_; }
  bool has_cut() const { return cutter_.has_cut(); }

 private:
  // The table interns these, so their addresses stand for them.
  std::map<std::tuple<OpKind, const void*, const void*, const void*, std::string>, size_t> places_;
  NameCutter cutter_;
  Table table_;
};

void append_op(std::string& text, const report::RatedLine& op, size_t index, const Merges& merges,
               const CommonClock& clock) {
  const Ops& ops = *op.ops;
  for (const report::Count& count : {op.op_id(), op.device, op.cores}) append_whole(text, count);
  append_whole(text, rounded(op.kind() == OpKind::kHost ? ops.host_ns[op.row] : op.time_ns));
  append_whole(text, rounded(op.gap_ns));
  append_tenths(text, op.dram_percent);
  append_tenths(text, op.flops_percent);
  const Interval firmware = ops.firmware(op.row);
  append_whole(text, firmware.begin_cycle
                         ? Cycles(clock.cycles_at(op.device.value_or(0), *firmware.begin_cycle))
                         : Cycles());
  append_whole(text, length_of(firmware));
  append_whole(text, report::Count(ops.replay.or_zero(op.row)));
  append_whole(text, report::Count(merges.launches[index]));
  if (const auto merged = merges.times_ns.find(index); merged != merges.times_ns.end())
    append_whole(text, rounded(merged->second));
}

// The members "ops" and "kinds". A tree of JSON values would take ten times the room of their text.
struct OpsText {
  std::string text;
  size_t rows = 0;  // that fit
  bool has_cut_names = false;
};

OpsText ops_text(const std::vector<report::Line>& lines, const report::Peaks& peaks, const CommonClock& clock,
                 size_t name_bytes, size_t max_bytes) {
  const Merges merges(lines);
  Kinds kinds(name_bytes);
  std::string text = R"("ops":[)";
  size_t rows = 0;
  size_t used_kinds = 0;
  for (; rows < lines.size(); ++rows) {
    const size_t before = text.size();
    const report::RatedLine op = report::rated(lines[rows], peaks, nullptr);
    text.append(rows == 0 ? "[" : ",[").append(std::to_string(kinds.place_of(op)));
    append_op(text, op, rows, merges, clock);
    text += ']';
    if (text.size() + kinds.table().bytes() > max_bytes) {
      text.resize(before);
      break;
    }
    used_kinds = kinds.table().size();
  }
  text.append(R"(],"kinds":)").append(text_of(kinds.table().take(used_kinds))) += ',';
  return {std::move(text), rows, kinds.has_cut()};
}

// Removes the lines that do not fit.
std::string fit_ops(std::vector<report::Line>& lines, const report::Peaks& peaks, const CommonClock& clock,
                    size_t max_bytes, Cuts& cuts) {
  for (size_t tries = 0;;) {
    const size_t name_bytes = kNameBytes.at(std::min(tries++, kNameBytes.size() - 1));
    OpsText ops = ops_text(lines, peaks, clock, name_bytes, max_bytes);
    if (ops.rows == lines.size()) {
      if (ops.has_cut_names)
        cuts.push_back(
            fmt::format("Op names are cut to {} bytes; opstamp report has them whole.", name_bytes));
      return std::move(ops.text);
    }
    // A launch's merged time is on one of its rows, so it is worked out again from those that stay.
    if (tries >= kNameBytes.size()) lines.resize(ops.rows);
  }
}

// Only an ops CSV's lines can be out of their rows' order. Null if they are not.
Json row_numbers_json(const std::vector<report::Line>& lines) {
  Json numbers;
  if (!std::ranges::is_sorted(lines, {}, &report::Line::id) ||
      (!lines.empty() && lines.back().row >= lines.size())) {
    for (const report::Line& line : lines) numbers.push_back(line.id);
  }
  return numbers;
}

// By the index of their RISCs. Where harts give one task different names, the first stands.
Json track_names_json(const Loaded& input) {
  Json names = Json::object();
  for (size_t risc = 0; risc < kRiscKinds; ++risc)
    names[std::to_string(risc)] = name_of({.risc = static_cast<Risc>(risc)}, input.profile.run);
  for (const Track& track : input.tracks.all())
    names.emplace(std::to_string(index_of(track.where.risc)), name_of(track.where, input.profile.run));
  return names;
}

// By the "(x,y)" of their cores. Null for a chip of tiles.
Json hart_names_json(const Loaded& input) {
  if (!has_harts(input.profile.run.chip.arch)) return {};
  Json names = Json::object();
  for (const Track& track : input.tracks.all()) {
    const CoreCoord core = track.where.core;
    names[fmt::format("({},{})", core.x, core.y)] = name_of(core, input.profile.run);
  }
  return names;
}

// The rows' text is added to `spans`, as members of a JSON array: the library would check each of its
// letters.
Json timeline_json(LanePacker& lanes, const RunInfo& run, const CommonClock& clock, std::string& spans,
                   size_t max_bytes, Cuts& cuts) {
  size_t rows = 0;
  size_t lane_bytes = 0;
  Json json{
      {"grainCycles", lanes.grain_cycles()}, {"tooDeep", lanes.zones_too_deep()}, {"lanes", Json::array()}};
  std::map<RiscAddress, Lane> all = lanes.take();
  for (auto& entry : all) {
    const RiscAddress& where = entry.first;
    const size_t before = spans.size();
    const auto row_json = [&](SpanRow& row) -> Json {
      spans.append(rows == 0 ? "\"" : ",\"").append(base64(row.finish())).append("\"");
      return {clock.cycles_at(where.device, row.first_cycle()), row.size(), rows++};
    };
    Json zones = Json::array();
    for (SpanRow& row : entry.second.zones) zones.push_back(row_json(row));
    Json lane{{"device", where.device},
              {"x", where.core.x},
              {"y", where.core.y},
              {"isDispatcher", where.core == kDispatchCore},
              {"risc", index_of(where.risc)},
              {"zones", std::move(zones)},
              {"points", row_json(entry.second.points)},
              {"marks", row_json(entry.second.marks)}};
    if (has_harts(run.chip.arch)) {
      lane["hart"] = name_of(where.core, run);
      lane["name"] = where.risc == Schedule::kUnknown ? "running"
                     : name_of(where, run) == "hart"  ? "main line"
                                                      : name_of(where, run);
    }
    lane_bytes += page_bytes_of(lane);
    if (spans.size() + lane_bytes > max_bytes) {
      spans.resize(before);
      cuts.push_back(
          fmt::format("The timeline has the first {} of {} RISCs; an export for Perfetto has them all.",
                      json["lanes"].size(), all.size()));
      break;
    }
    json["lanes"].push_back(std::move(lane));
  }
  json["deviceStartNs"] = Json::array();
  for (uint16_t device = 0; device < kMaxDevices; ++device)
    json["deviceStartNs"].push_back(clock.ns_at(device, 0));
  return json;
}

// As many as fit.
Json sites_json(const SiteTable& sites, const RunInfo& run, NameCutter& cutter) {
  Json json = Json::array();
  size_t bytes = 0;
  for (uint32_t id = 0; id < sites.size(); ++id) {
    const Site& site = sites[SiteId{id}];
    Json row{cutter.name(name_of(site, run)), cutter.path(site.file), site.line,
             kRoleNames.at(static_cast<size_t>(site.role))};
    bytes += page_bytes_of(row);
    if (bytes > kSitesBytes) break;
    json.push_back(std::move(row));
  }
  return json;
}

Json fit_sites(const SiteTable& sites, const RunInfo& run, Cuts& cuts) {
  for (size_t tries = 0;;) {
    const size_t name_bytes = kNameBytes.at(tries++);
    NameCutter cutter(name_bytes);
    Json json = sites_json(sites, run, cutter);
    const size_t unnamed = sites.size() - json.size();
    if (unnamed != 0 && tries < kNameBytes.size()) continue;
    if (cutter.has_cut()) {
      cuts.push_back(fmt::format(
          "Names of zones and files are cut to {} bytes; opstamp zones has them whole.", name_bytes));
    }
    if (unnamed != 0)
      cuts.push_back(
          fmt::format("Names are left out for {}; opstamp zones has them.", counted(unnamed, "zone")));
    return json;
  }
}

}  // namespace
}  // namespace page

HtmlReport::HtmlReport(const PageLimits& limits)
    : limits_(limits),
      lanes_(limits.timeline_bytes),
      launches_(limits.note_bytes / page::kBytesPerNoteLine) {}

void HtmlReport::write(const std::filesystem::path& path, const Loaded& input) {
  std::vector<std::string> warnings;
  const report::Source source = report::describe_source(input, {}, warnings);
  std::vector<report::Line> lines = report::lines_in_order(input, {}, report::kFirstRowId, 0);
  const Chip& chip = input.profile.run.chip;
  lanes_.add(input.schedule);
  const CommonClock clock(chip, input.sync_points, first_cycles_, input.ops);
  const size_t file_bytes = page::file_bytes(limits_);
  page::Cuts cuts;
  std::string text = R"({"spans":[)";
  const size_t timeline_bytes = std::min(limits_.timeline_bytes, file_bytes) / 3 * 4 + page::kLanesBytes;
  page::Json json{
      {"file", input.file.filename().string()},
      {"chip", graph::shortened(source.peaks.name, page::kMessageBytes)},
      {"clockMhz", mhz_of(chip)},
      {"trackNames", page::track_names_json(input)},
      {"hartNames", page::hart_names_json(input)},
      {"hasSchedule", !input.schedule.is_empty()},
      {"grid", {chip.grid_x, chip.grid_y}},
      {"hasTimeline", input.kind != InputKind::kOpsCsv},
      {"verdict", page::verdict_json(input, source, cuts)},
      {"advice", page::advice_json(lines, source.peaks, balances_)},
      {"code", page::code_json(input, cuts)},
      {"waits", page::waits_json(input.ops, clock, cuts)},
      {"opensWhole", input.ops.opens_whole},
      {"rowCount", lines.size()},
      {"siteCount", input.profile.sites.size()},
      {"sites", page::fit_sites(input.profile.sites, input.profile.run, cuts)},
      {"timeline", page::timeline_json(lanes_, input.profile.run, clock, text, timeline_bytes, cuts)}};
  text += "],";

  lines.resize(std::min(lines.size(), limits_.op_rows));
  const size_t taken = page::report_html().size() + text.size() + page::page_bytes_of(json) +
                       page::page_bytes_of(page::row_numbers_json(lines)) +
                       std::min(limits_.note_bytes, page::kHugeLimit) + page::kNoteSlackBytes +
                       page::kSpareBytes;
  text += page::fit_ops(lines, source.peaks, clock, file_bytes - std::min(file_bytes, taken), cuts);
  if (page::Json numbers = page::row_numbers_json(lines); !numbers.is_null())
    json["rowNumbers"] = std::move(numbers);
  const auto rated = [&](size_t index) { return report::rated(lines[index], source.peaks, &balances_); };
  page::append_op_notes(text, {lines, rated, source.peaks, input.ops.calls, launches_}, limits_.note_bytes);
  json["cuts"] = cuts;
  write_html_page(path, page::report_html(), text.append(",").append(page::text_of(json), 1));
}

Profile export_page(const std::filesystem::path& input, const std::filesystem::path& output,
                    const InputOptions& options, const PageLimits& limits) {
  refuse_to_replace_input(output, input, options.expect);
  HtmlReport page(limits);
  Loaded loaded = load(input, {.folds = page.folds()}, options);
  page.write(output, loaded);
  return std::move(loaded.profile);
}

}  // namespace opstamp
