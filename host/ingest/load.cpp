#include "host/ingest/load.hpp"

#include "host/base/error.hpp"
#include "host/base/track_names.hpp"
#include "host/base/unicode.hpp"
#include "host/ingest/csv/impossible_times.hpp"
#include "host/ingest/csv/ops_reader.hpp"
#include "host/ingest/expect/expected_launches.hpp"
#include "host/ingest/folder/stored_verdict.hpp"
#include "host/ingest/log/log_reader.hpp"
#include "host/ingest/ops/listed_rows.hpp"
#include "host/ingest/pages/capture_reader.hpp"

namespace opstamp {
namespace {

// A capture's names come from a compiler, and are bytes by right.
void report_unreadable_names(Loaded& input, const std::filesystem::path& expect) {
  const auto report = [&](const std::filesystem::path& file, const std::string& name) {
    if (file.empty() || is_utf8(name)) return false;
    input.profile.findings.add(
        {FindingKind::kUnreadableText,
         file.string() + ": the name \"" + printable(name) +
             "\" is not UTF-8, so its other bytes are shown as escapes; save the file as UTF-8"});
    return true;
  };
  const std::filesystem::path& names =
      input.kind == InputKind::kOpsCsv && expect.empty() ? input.file : expect;
  for (size_t row = 0; row < input.ops.size() && !report(names, input.ops.name[row]); ++row) {
  }
  for (uint32_t id = 0; input.kind == InputKind::kDeviceLog && id < input.profile.sites.size(); ++id) {
    const Site& site = input.profile.sites[SiteId{id}];
    if (report(input.file, site.name) || report(input.file, site.file)) break;
  }
}

using RecordHandler = std::function<void(const Record&, uint64_t)>;

// `input` has its file and its kind. With a view, `source` is the file's.
void read_into(Loaded& input, const std::filesystem::path& path, const InputOptions& options,
               const RecordHandler& on_record, ByteSource source = {}, LiveView* view = nullptr) {
  const std::string name = input.file.string();
  Profile& profile = input.profile;
  profile.findings = Findings(options.strict);
  const StoredVerdict stored(path, input.file, input.kind, options);
  Findings known_already;
  std::optional<ExpectedLaunches> list;
  std::vector<std::string> signposts;
  if (!options.expect.empty())
    list.emplace(read_expected_ops(options.expect, profile.findings, &signposts), profile.findings);
  if (std::vector<ExpectedOp> names = stored.names(signposts); !names.empty())
    list.emplace(std::move(names), known_already, true);
  profile.had_expect = !options.expect.empty();
  ExpectedLaunches* const expected = list ? &*list : nullptr;
  if (view == nullptr) source = source_with_progress(input.file, options, profile.findings);
  if (input.kind == InputKind::kOpsCsv) {
    TableReader table(std::move(source), name, kOpsKeyColumns);
    if (list && table.column(kOpsKeyColumn))
      throw Error(name +
                  ": --expect is for a capture or a device log, and this is an ops CSV with its own names");
    input.ops = read_ops_csv(table, profile.findings);
    add_listed_findings(input.ops, profile);
    drop_impossible_times(input.ops, profile.findings);
    if (list) join_with_list(input.ops, *list, signposts);
  } else if (input.kind == InputKind::kDeviceLog) {
    TableReader table(std::move(source), name, kDeviceLogKeyColumns);
    read_device_log(table, input,
                    {.expected = expected,
                     .on_read =
                         [&] {
                           if (on_record) on_record(profile.run, 0);
                         },
                     .signposts = signposts});
  } else {
    CaptureReader capture(std::move(source), name);
    CaptureOptions reading{.checks_ids = !list, .expected = expected, .on_record = on_record, .live = view};
    // Where every run is kept, writing them takes most of the time, and reading ahead would only take memory.
    reading.uses_second_thread = !input.keeps_runs();
    reading.uses_plain_pages = view == nullptr;  // their zones would pass its handler by
    read_capture(capture, name, input, reading);
    input.ops.chip.dram_banks = dram_banks(profile.run.chip);
  }
  profile.ids_checked =
      profile.run.profiled &&
      ((input.kind == InputKind::kCapture && !profile.run.is_from_dump) || list || !profile.id_check.empty());
  if (has_only_traces(profile.run)) {
    profile.ids_checked = false;
    profile.id_check =
        "This log times whole replays of traces, and no single op, so it has no op ids to check.";
  }
  if (list && has_harts(profile.run.chip.arch) && profile.id_check.empty()) {
    profile.id_check =
        "Op ids were checked against the list, but not on each hart: that needs a dump, a stream or a "
        "link's capture of firmware built with this version.";
    profile.id_check_is_whole = false;
  }
  if (WaitGraph* waits = input.ops.waits.get()) {
    waits->info = profile.run;
    waits->is_input_damaged =
        profile.findings.count(FindingKind::kCorruptData) + profile.findings.count(FindingKind::kTruncated) !=
        0;
  }
  report_unreadable_names(input, options.expect);
  stored.restore(input);
}

}  // namespace

Loaded load(const std::filesystem::path& path, Store::Options store, const InputOptions& options,
            const RecordHandler& on_record) {
  Loaded input(std::move(store));
  std::tie(input.file, input.kind) = identify_input(path);
  read_into(input, path, options, on_record);
  return input;
}

Loaded load_live(const std::filesystem::path& path, const std::filesystem::path& file, ByteSource source,
                 Store::Options store, const InputOptions& options, LiveView& view,
                 const RecordHandler& on_record) {
  Loaded input(std::move(store));
  input.file = file;
  read_into(input, path, options, on_record, std::move(source), &view);
  return input;
}

}  // namespace opstamp
