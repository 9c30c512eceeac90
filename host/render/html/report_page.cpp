#include "host/render/html/report_page.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "host/base/files.hpp"
#include "host/query/report/merge.hpp"
#include "host/query/report/report.hpp"
#include "host/render/html/html_page.hpp"
#include "host/render/html/html_report.hpp"
#include "host/render/html/op_notes.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp {
namespace page {

std::string_view report_html();

namespace {

constexpr size_t kListedFindings = 100;  // of each kind
constexpr size_t kListedHalts = 100;
constexpr size_t kBytesPerNoteLine = 50;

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

Json verdict_json(const Loaded& input, const report::Source& source) {
  const Profile& profile = input.profile;
  Json kinds = Json::object();
  for (const report::Problem& problem : source.findings) {
    Json& kind = kinds[problem.kind];
    if (kind.is_null()) kind = {{"isError", problem.is_error}, {"count", 0}, {"messages", Json::array()}};
    kind["count"] = kind["count"].get<size_t>() + 1;
    if (kind["messages"].size() < kListedFindings) kind["messages"].push_back(problem.message);
  }
  return {{"hasMarkers", input.kind != InputKind::kOpsCsv && profile.run.profiled},
          {"idsChecked", profile.ids_checked},
          {"launches", profile.launches},
          {"markers", profile.markers},
          {"lost", profile.lost_markers},
          {"audited", profile.run.audited ? Json(profile.audited_markers) : Json()},
          {"results", profile.checked_results},
          {"findings", kinds},
          {"halts", render_halts(profile, kListedHalts)}};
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
  size_t place_of(const report::RatedLine& op) {
    const auto [entry, is_new] =
        places_.try_emplace({op.kind(), &op.name(), &op.findings(), &op.description(), op.bound});
    if (is_new) {
      entry->second =
          table_.place_of({static_cast<int>(op.kind()), op.name(), op.label, op.bound, op.findings(),
                           report::stack_name(op, report::GroupBy::kMemory), category_of(op)});
    }
    return entry->second;
  }
  Json take() { return table_.take(); }

 private:
  // The table interns these, so their addresses stand for them.
  std::map<std::tuple<OpKind, const void*, const void*, const void*, std::string>, size_t> places_;
  Table table_;
};

// Appends the members "ops" and "kinds". A tree of JSON values would take ten times the room of their text.
void append_ops(std::string& text, const std::vector<report::Line>& lines, const report::Peaks& peaks,
                const CommonClock& clock) {
  const Merges merges(lines);
  Kinds kinds;
  text += R"("ops":[)";
  for (size_t index = 0; index < lines.size(); ++index) {
    const report::RatedLine op = report::rated(lines[index], peaks, nullptr);
    const Ops& ops = *op.ops;
    text.append(index == 0 ? "[" : ",[").append(std::to_string(kinds.place_of(op)));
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
    append_whole(text, report::Count(ops.serial[op.row] ? ops.replay.or_zero(op.row) : 0));
    append_whole(text, report::Count(merges.launches[index]));
    if (const auto merged = merges.times_ns.find(index); merged != merges.times_ns.end())
      append_whole(text, rounded(merged->second));
    text += ']';
  }
  text.append(R"(],"kinds":)").append(text_of(kinds.take())) += ',';
}

// The rows' text is added to `spans`, as members of a JSON array: the library would check each of its
// letters.
Json timeline_json(LanePacker& lanes, const CommonClock& clock, std::string& spans) {
  size_t rows = 0;
  Json json{
      {"grainCycles", lanes.grain_cycles()}, {"tooDeep", lanes.zones_too_deep()}, {"lanes", Json::array()}};
  for (auto& entry : lanes.take()) {
    const RiscAddress& where = entry.first;
    const auto row_json = [&](SpanRow& row) -> Json {
      spans.append(rows == 0 ? "\"" : ",\"").append(base64(row.finish())).append("\"");
      return {clock.cycles_at(where.device, row.first_cycle()), row.size(), rows++};
    };
    Json zones = Json::array();
    for (SpanRow& row : entry.second.zones) zones.push_back(row_json(row));
    json["lanes"].push_back({{"device", where.device},
                             {"x", where.core.x},
                             {"y", where.core.y},
                             {"isDispatcher", where.core == kDispatchCore},
                             {"risc", index_of(where.risc)},
                             {"zones", std::move(zones)},
                             {"points", row_json(entry.second.points)},
                             {"marks", row_json(entry.second.marks)}});
  }
  json["deviceStartNs"] = Json::array();
  for (uint16_t device = 0; device < kMaxDevices; ++device)
    json["deviceStartNs"].push_back(clock.ns_at(device, 0));
  return json;
}

Json sites_json(const SiteTable& sites) {
  Json json = Json::array();
  for (uint32_t id = 0; id < sites.size(); ++id) {
    const Site& site = sites[SiteId{id}];
    json.push_back({site.name, site.file, site.line, kRoleNames.at(static_cast<size_t>(site.role))});
  }
  return json;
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
  page::Json json{{"file", input.file.filename().string()},
                  {"chip", source.peaks.name},
                  {"clockMhz", chip.clock_mhz},
                  {"grid", {chip.grid_x, chip.grid_y}},
                  {"hasTimeline", input.kind != InputKind::kOpsCsv},
                  {"verdict", page::verdict_json(input, source)},
                  {"rowCount", lines.size()},
                  {"sites", page::sites_json(input.profile.sites)}};
  lines.resize(std::min(lines.size(), limits_.op_rows));
  // Only an ops CSV's lines can be out of their rows' order.
  if (!std::ranges::is_sorted(lines, {}, &report::Line::id) ||
      (!lines.empty() && lines.back().row >= lines.size())) {
    for (const report::Line& line : lines) json["rowNumbers"].push_back(line.id);
  }
  const CommonClock clock(chip.clock_mhz, input.sync_points, first_cycles_, input.ops);
  std::string text = "{";
  page::append_ops(text, lines, source.peaks, clock);
  const auto rated = [&](size_t index) { return report::rated(lines[index], source.peaks, &balances_); };
  page::append_op_notes(text, {lines, rated, source.peaks, input.ops.calls, launches_}, limits_.note_bytes);
  text += R"(,"spans":[)";
  json["timeline"] = page::timeline_json(lanes_, clock, text);
  write_html_page(path, page::report_html(), text.append("],").append(page::text_of(json), 1));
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
