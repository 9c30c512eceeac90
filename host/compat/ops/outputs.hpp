// The writers that took rows. Each is described where its counterpart for the `ops` table is declared.
#pragma once

#include "host/compat/ops/input.hpp"
#include "host/compat/profile_sink.hpp"
#include "host/render/folder/output_folder.hpp"
#include "host/render/html/report_page.hpp"

namespace opstamp {

class GraphJson;
class OpUsages;
class TraceClock;
class TraceWriter;

OpsSheet sheet_of(std::span<const OpRow> rows, const Chip& chip);

void write_ops_csv(const std::filesystem::path& path, std::span<const OpRow> rows, const Chip& chip);

std::string render_summary(const Profile& profile, std::span<const OpRow> rows);

void write_time_report(const std::filesystem::path& path, const Profile& profile, std::span<const OpRow> rows,
                       const OpUsages& usages);
void write_memory_report(const std::filesystem::path& path, const Profile& profile,
                         std::span<const OpRow> rows, const OpUsages& usages);

void write_op_tracks(std::span<const OpRow> rows, const TraceClock& clock,
                     const std::map<std::pair<uint16_t, uint32_t>, uint64_t>& cut_offs, TraceWriter& writer);

struct DecodedFolder {
  Profile profile;
  std::vector<OpRow> rows;
  std::vector<std::filesystem::path> files;
};

// `input` is a capture or a device log, or a folder that holds one. Each output appears whole or not at all.
// Throws Error if nothing can be read, or the folder cannot be written.
DecodedFolder decode_to_folder(const std::filesystem::path& input, const std::filesystem::path& folder,
                               const OutputOptions& options = {});

class GraphFile final : public ProfileSink {
 public:
  explicit GraphFile(std::filesystem::path path);

  void graph_event(const GraphEvent& event) override;

  bool is_empty() const;
  void commit(const Profile& profile, const std::vector<OpRow>& rows);

 private:
  std::shared_ptr<GraphJson> file_;
};

class ReportPage {
 public:
  explicit ReportPage(const PageLimits& limits = {});
  ~ReportPage();

  // The input must stream past these.
  std::vector<ProfileSink*> sinks();
  // Call it once. Throws Error if the file cannot be written.
  void write(const std::filesystem::path& path, const Input& input);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace opstamp
