#include "host/compat/ops/outputs.hpp"

#include "host/compat/ops/op_rows.hpp"
#include "host/compat/zones/fold_feed.hpp"
#include "host/compat/zones/trace_clock.hpp"
#include "host/query/ops/usages.hpp"
#include "host/render/csv/ops_csv.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/html/html_report.hpp"
#include "host/render/text/summary.hpp"
#include "host/render/text/text_reports.hpp"
#include "host/render/trace/op_tracks.hpp"

namespace opstamp {
namespace {

Usages usages_of(const OpUsages& released) {
  Usages usages;
  for (const auto& [key, usage] : released.all()) usages.set(key.first, key.second, usage);
  return usages;
}

}  // namespace

OpsSheet sheet_of(std::span<const OpRow> rows, const Chip& chip) {
  OpsSheet sheet;
  each_ops_csv_row(ops_of(rows, chip), chip, [&](std::vector<std::string> cells) {
    (sheet.columns.empty() ? sheet.columns : sheet.rows.emplace_back()) = std::move(cells);
  });
  return sheet;
}

void write_ops_csv(const std::filesystem::path& path, std::span<const OpRow> rows, const Chip& chip) {
  write_ops_csv(path, ops_of(rows, chip), chip);
}

std::string render_summary(const Profile& profile, std::span<const OpRow> rows) {
  return summary_text(profile, ops_of(rows, profile.run.chip));
}

void write_time_report(const std::filesystem::path& path, const Profile& profile, std::span<const OpRow> rows,
                       const OpUsages& usages) {
  write_time_text(path, profile, ops_of(rows, profile.run.chip), usages_of(usages));
}

void write_memory_report(const std::filesystem::path& path, const Profile& profile,
                         std::span<const OpRow> rows, const OpUsages& usages) {
  write_memory_text(path, profile, ops_of(rows, profile.run.chip), usages_of(usages));
}

void write_op_tracks(std::span<const OpRow> rows, const TraceClock& clock, const CutOffs& cut_offs,
                     TraceWriter& writer) {
  write_op_tracks(ops_of(rows), clock.aligned(), cut_offs, writer);
}

DecodedFolder decode_to_folder(const std::filesystem::path& input, const std::filesystem::path& folder,
                               const OutputOptions& options) {
  WrittenFolder written = write_folder(input, folder, options);
  return {std::move(written.profile), rows_of(written.ops), std::move(written.files)};
}

GraphFile::GraphFile(std::filesystem::path path) : file_(std::make_shared<GraphJson>(std::move(path))) {}
void GraphFile::graph_event(const GraphEvent& event) { file_->graph_event(event); }
bool GraphFile::is_empty() const { return file_->is_empty(); }
void GraphFile::commit(const Profile& profile, const std::vector<OpRow>& rows) {
  file_->commit(profile, ops_of(rows, profile.run.chip));
}

struct ReportPage::Parts {
  explicit Parts(const PageLimits& limits)
      : report(limits), feed([this, limits] { return (report = HtmlReport(limits)).folds(); }) {}

  HtmlReport report;
  FoldFeed feed;
};

ReportPage::ReportPage(const PageLimits& limits) : parts_(std::make_unique<Parts>(limits)) {}
ReportPage::~ReportPage() = default;

std::vector<ProfileSink*> ReportPage::sinks() { return {&parts_->feed}; }

void ReportPage::write(const std::filesystem::path& path, const Input& input) {
  Loaded loaded = loaded_of(input);
  loaded.ops.calls = std::move(parts_->feed.calls);
  loaded.sync_points = parts_->feed.sync_points;
  parts_->report.write(path, loaded);
}

}  // namespace opstamp
