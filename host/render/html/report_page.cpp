#include "host/render/html/report_page.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "host/base/files.hpp"
#include "host/query/ops/trace_clock.hpp"
#include "host/query/report/merge.hpp"
#include "host/query/report/rates.hpp"
#include "host/query/report/report.hpp"
#include "host/render/html/html_page.hpp"
#include "host/render/html/lanes.hpp"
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

Json verdict_json(const Input& input, const report::Source& source) {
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

Json rounded(const report::Number& value, double scale = 1) {
  if (!value || !(std::abs(*value) < 1e17)) return {};
  return scale == 1 ? Json(std::llrint(*value)) : Json(std::rint(*value * scale) / scale);
}

// Each row's launch, which its devices share, and for the row that stands for them all, their merged time.
void add_merges(Json& rows, const std::vector<report::Op>& ops) {
  size_t number = 0;
  for (const std::vector<size_t>& group : report::group_launches(ops)) {
    std::vector<report::Op> members;
    for (const size_t row : group) {
      rows[row].push_back(number);
      if (group.size() > 1) members.push_back(ops[row]);
    }
    ++number;
    if (members.empty()) continue;
    const report::Op merged = report::merge_group(std::move(members));
    const auto kept = std::ranges::find(group, merged.id, [&](size_t row) { return ops[row].id; });
    rows[*kept].push_back(rounded(merged.time_ns));
  }
}

void add_ops(Json& page, const std::vector<report::Op>& ops, const Input& input, const TraceClock& clock) {
  Table kinds;
  Json& rows = page["ops"] = Json::array();
  for (const report::Op& op : ops) {
    const size_t kind = kinds.place_of({static_cast<int>(op.type), op.name, op.label, op.bound, op.findings,
                                        report::stack_name(op, report::GroupBy::kMemory), category_of(op)});
    const OpRow* row = rows.size() < input.rows.size() ? &input.rows[rows.size()] : nullptr;
    const Interval firmware = row != nullptr ? row->firmware : Interval{};
    rows.push_back({kind, or_null(op.call_count), or_null(op.device), or_null(op.cores),
                    rounded(op.type == report::Op::Type::kHost ? op.host_ns : op.time_ns), rounded(op.gap_ns),
                    rounded(op.dram_percent, 10), rounded(op.flops_percent, 10),
                    firmware.begin_cycle ? Json(clock.cycles_at(row->device, *firmware.begin_cycle)) : Json(),
                    or_null(length_of(firmware)), row != nullptr ? row->replay : 0});
  }
  add_merges(rows, ops);
  page["kinds"] = kinds.take();
}

// The rows' text is added to `spans`, as members of a JSON array: the library would check each of its
// letters.
Json timeline_json(Lanes& lanes, const TraceClock& clock, std::string& spans) {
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
    json.push_back({site.name, site.file, site.line});
  }
  return json;
}

}  // namespace
}  // namespace page

struct ReportPage::Parts {
  page::Lanes lanes;
  page::LaunchCollector launches;
  page::CallFlow flow;
  report::BalanceSink balances;
  TraceClock clock;
};

ReportPage::ReportPage(const PageLimits& limits)
    : limits_(limits),
      parts_(new Parts{page::Lanes(limits.timeline_bytes),
                       page::LaunchCollector(limits.note_bytes / page::kBytesPerNoteLine)}) {}

ReportPage::~ReportPage() = default;

std::vector<ProfileSink*> ReportPage::sinks() {
  return {&parts_->lanes, &parts_->launches, &parts_->flow, &parts_->balances, &parts_->clock};
}

void ReportPage::write(const std::filesystem::path& path, const Input& input) {
  report::Report report;
  std::vector<report::Op> ops = report::add_source(report, input, parts_->balances, {});
  const report::Source& source = report.sources.front();
  const Chip& chip = input.profile.run.chip;
  page::Json json{{"file", input.file.filename().string()},
                  {"chip", source.peaks.name},
                  {"clockMhz", chip.clock_mhz},
                  {"grid", {chip.grid_x, chip.grid_y}},
                  {"hasTimeline", input.kind != InputKind::kOpsCsv},
                  {"verdict", page::verdict_json(input, source)},
                  {"rowCount", ops.size()},
                  {"sites", page::sites_json(input.profile.sites)}};
  ops.resize(std::min(ops.size(), limits_.op_rows));
  for (report::Op& op : ops) rate(op, source.peaks);
  parts_->clock.align(input.rows);
  page::add_ops(json, ops, input, parts_->clock);
  page::add_op_notes(json, ops, source.peaks, input, parts_->launches, parts_->flow, limits_.note_bytes);
  std::string text = R"({"spans":[)";
  json["timeline"] = page::timeline_json(parts_->lanes, parts_->clock, text);
  write_html_page(path, page::report_html(), text.append("],").append(page::text_of(json), 1));
}

Profile export_page(const std::filesystem::path& input, const std::filesystem::path& output,
                    const InputOptions& options, const PageLimits& limits) {
  refuse_to_replace(output, {identify_input(input).first, options.expect});
  ReportPage page(limits);
  Input loaded = load_input(input, page.sinks(), options);
  page.write(output, loaded);
  return std::move(loaded.profile);
}

}  // namespace opstamp
