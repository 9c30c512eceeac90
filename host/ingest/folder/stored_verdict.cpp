#include "host/ingest/folder/stored_verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/manifest.hpp"
#include "host/base/track_names.hpp"
#include "host/capture/capture.hpp"
#include "host/ingest/csv/ops_reader.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

using Json = nlohmann::json;

constexpr uint64_t kMaxFindingsBytes = uint64_t{1} << 30;

template <typename T>
std::optional<T> field_in(const Json& json, const char* key) {
  return json.contains(key) ? std::optional(json[key].get<T>()) : std::nullopt;
}

// A kind that only a later version knows is corrupt_data here, so that its error is not lost.
Finding finding_of(const Json& json, const RunInfo& run) {
  const auto* const type =
      std::ranges::find(kFindingTypes, json.at("kind").get<std::string>(), &FindingType::name);
  Finding finding{.message = json.at("message").get<std::string>(),
                  .device = field_in<uint16_t>(json, "device"),
                  .op_id = field_in<OpId>(json, "op_id"),
                  .expected = field_in<OpId>(json, "expected"),
                  .actual = field_in<OpId>(json, "actual"),
                  .count = field_in<uint64_t>(json, "count"),
                  .zone = field_in<std::string>(json, "zone")};
  if (type != kFindingTypes.end()) finding.kind = static_cast<FindingKind>(type - kFindingTypes.begin());
  if (const auto core = field_in<std::array<uint16_t, 2>>(json, "core"))
    finding.core = {(*core)[0], (*core)[1]};
  if (json.contains("risc")) finding.risc = risc_named(json.at("risc").get<std::string>(), run);
  return finding;
}

struct StoredFindings {
  std::vector<Finding> all;
  bool was_strict = false;
};

// Each finding is dropped from the JSON as it is read, so that a long list is never held twice.
std::optional<StoredFindings> read_findings(const fs::path& file, const RunInfo& run) {
  StoredFindings stored;
  const auto take = [&](int depth, Json::parse_event_t event, const Json& json) {
    if (depth != 2 || event != Json::parse_event_t::object_end || !json.contains("kind")) return true;
    const FindingKind kind = stored.all.emplace_back(finding_of(json, run)).kind;
    stored.was_strict = stored.was_strict || (json.at("severity") == "error" && !Findings().is_error(kind));
    return false;
  };
  try {
    std::ignore = Json::parse(read_text_file(file, kMaxFindingsBytes), take);
  } catch (const Json::exception&) {
    return std::nullopt;
  }
  return stored;
}

bool has_damage(const Findings& findings) {
  return findings.count(FindingKind::kCorruptData) + findings.count(FindingKind::kTruncated) > 0;
}

std::vector<double> kernel_times(const Ops& ops) {
  std::vector<double> times;
  for (size_t row = 0; row < ops.size(); ++row) {
    if (const std::optional<double> ns = ops.kernel_ns[row]) times.push_back(*ns);
  }
  return times;
}

TableReader ops_table_in(const fs::path& folder) {
  return {file_source(folder / kOpsName), (folder / kOpsName).string(), std::array{kOpsKeyColumn}};
}

}  // namespace

std::optional<VerdictHead> read_verdict_head(const fs::path& folder) {
  if (std::error_code absent; !fs::is_regular_file(folder / kFindingsName, absent)) return std::nullopt;
  const std::string start = read_start(folder / kFindingsName, 1024);
  try {
    const Json json = Json::parse(start.substr(0, start.rfind(',', start.find('\n'))) + '}');
    return VerdictHead{json.at("ok"),
                       json.at("launches"),
                       json.at("markers"),
                       json.at("markers_lost"),
                       json.at("ids_checked"),
                       json.value("expect", false),
                       json.value("id_check", ""),
                       json.value("id_check_is_whole", true)};
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

StoredVerdict::StoredVerdict(const fs::path& input, const fs::path& source, InputKind kind,
                             const InputOptions& options)
    : folder_(input), kind_(kind), options_(options) {
  if (std::error_code absent; !fs::is_directory(input, absent)) return;
  head_ = read_verdict_head(folder_);
  std::optional<Manifest> manifest = Manifest::read(folder_, kProfileKind);
  if (!manifest) manifest = Manifest::read(folder_, kVisualizerKind);
  if (!manifest) return;
  is_vouched_for_ = kind != InputKind::kCapture || manifest->vouches_for(folder_, kCaptureName);
  if (!is_vouched_for_) return;
  std::vector files{kFindingsName};
  if (lacks_names() || kind == InputKind::kOpsCsv) files.push_back(kOpsName);
  if (kind == InputKind::kDeviceLog) files.push_back(kDeviceLogName);
  // One that was packed since has gzip's own checksum.
  std::erase_if(files, [&](std::string_view file) {
    return source.filename() == std::string(file) + ".gz" || manifest->vouches_for(folder_, file);
  });
  changed_files_ = files;
}

bool StoredVerdict::lacks_names() const {
  if (!head_ || !options_.expect.empty() || kind_ == InputKind::kOpsCsv) return false;
  return kind_ == InputKind::kDeviceLog || head_->had_expect;
}

std::vector<ExpectedOp> StoredVerdict::names(std::vector<std::string>& signposts) const {
  if (std::error_code absent; !lacks_names() || !fs::is_regular_file(folder_ / kOpsName, absent)) return {};
  TableReader table = ops_table_in(folder_);
  Findings unused;
  return table.header().empty() || head_->launches == 0 ? std::vector<ExpectedOp>()
                                                        : expected_in(table, unused, &signposts);
}

// Version 0.1.0 left an earlier capture beside another input's outputs, and users copy files about. A damaged
// capture has its own findings.
bool StoredVerdict::is_of_another_run(const Loaded& input) const {
  const Profile& profile = input.profile;
  if (has_damage(profile.findings)) return false;
  if (head_->launches != profile.launches || head_->markers != profile.markers) return true;
  if (std::error_code absent; profile.launches == 0 || !fs::is_regular_file(folder_ / kOpsName, absent))
    return false;
  TableReader table = ops_table_in(folder_);
  Findings unused;
  return !table.header().empty() && kernel_times(read_ops_csv(table, unused)) != kernel_times(input.ops);
}

void StoredVerdict::restore(Loaded& input) const {
  Profile& profile = input.profile;
  const auto report = [&](std::string_view file, std::string_view fault) {
    profile.findings.add(
        {FindingKind::kCorruptData, fmt::format("{}: {}; name {} itself to read it alone",
                                                (folder_ / file).string(), fault, input.file.string())});
  };
  const bool is_capture = kind_ == InputKind::kCapture;
  if (head_ && is_capture && !is_vouched_for_ && is_of_another_run(input))
    return report(kFindingsName, "it is of another run than the capture beside it");
  // A capture has all of its own findings, but for what --expect and --strict added.
  if (head_ && (!is_capture ||
                (options_.expect.empty() && (head_->had_expect || (!head_->ok && profile.findings.ok())))))
    restore_findings(profile);
  if (lacks_names() && head_->launches != 0 && fs::exists(folder_ / kOpsName)) restore_rows(input.ops);
  for (const std::string_view file : changed_files_)
    report(file,
           "it is missing or has changed since opstamp wrote it, so the folder's verdict cannot be trusted");
}

void StoredVerdict::restore_findings(Profile& profile) const {
  std::optional<StoredFindings> stored = read_findings(folder_ / kFindingsName, profile.run);
  if (!stored) {
    return profile.findings.add(
        {FindingKind::kCorruptData,
         (folder_ / kFindingsName).string() + ": it is damaged, so findings may be missing"});
  }
  // A new list takes the place of the one that the folder was checked against.
  const bool has_new_list = !options_.expect.empty();
  Findings findings(options_.strict || stored->was_strict);
  for (Finding& finding : stored->all) {
    if (!has_new_list || !head_->had_expect || !is_about_ids(finding.kind)) findings.add(std::move(finding));
  }
  // Any other finding of this reading repeats a stored one, or comes of reading a log in place of its
  // capture.
  const bool was_damaged = has_damage(findings);
  for (const Finding& finding : profile.findings.all()) {
    const bool is_damage =
        finding.kind == FindingKind::kCorruptData || finding.kind == FindingKind::kTruncated;
    if (is_damage ? !was_damaged : has_new_list && is_about_ids(finding.kind)) findings.add(finding);
  }
  profile.findings = std::move(findings);
  profile.lost_markers = head_->lost_markers;
  profile.ids_checked = has_new_list ? profile.ids_checked : head_->ids_checked;
  if (!has_new_list)
    std::tie(profile.id_check, profile.id_check_is_whole) =
        std::pair(head_->id_check, head_->id_check_is_whole);
  profile.had_expect = has_new_list || head_->had_expect;
  profile.launches = head_->launches;
  if (kind_ == InputKind::kOpsCsv) profile.markers = head_->markers;
}

void StoredVerdict::restore_rows(Ops& ops) const {
  TableReader table = ops_table_in(folder_);
  if (table.header().empty()) return;
  Findings unused;
  const Ops stored = read_ops_csv(table, unused);
  const auto key_of = [](const Ops& of, size_t row) {
    return std::tuple(of.op_id[row], of.device[row], of.replay[row]);
  };
  std::multimap<decltype(key_of(ops, 0)), size_t> unmatched;
  for (size_t row = 0; row < stored.size(); ++row) unmatched.emplace(key_of(stored, row), row);
  for (size_t row = 0; row < ops.size(); ++row) {
    const auto match = unmatched.lower_bound(key_of(ops, row));
    if (match == unmatched.end() || match->first != key_of(ops, row)) continue;
    ops.findings.set(row, stored.findings[match->second]);
    ops.lost_markers.set(row, stored.lost_markers[match->second]);
    unmatched.erase(match);
  }
}

}  // namespace opstamp
