// What an output folder remembers of the command that wrote it, beyond its capture, log or ops CSV.
#pragma once

#include "host/ingest/expect/expected_ops.hpp"
#include "host/ingest/load.hpp"

namespace opstamp {

// The first line of findings.json.
struct VerdictHead {
  bool ok = true;
  uint64_t launches = 0;
  uint64_t markers = 0;
  uint64_t lost_markers = 0;
  bool ids_checked = false;
  bool had_expect = false;
  std::string id_check;
  bool id_check_is_whole = true;
};

// Nothing unless the folder has a findings.json of opstamp's.
std::optional<VerdictHead> read_verdict_head(const std::filesystem::path& folder);

class StoredVerdict {
 public:
  // `source` and `kind` are what identify_input() gave for `input`. Unless that is an output folder, this
  // changes nothing.
  StoredVerdict(const std::filesystem::path& input, const std::filesystem::path& source, InputKind kind,
                const InputOptions& options);

  // The names that the source lacks, as a list to decode with. Empty if it lacks none.
  std::vector<ExpectedOp> names(std::vector<std::string>& signposts) const;
  // Call it once the source has been read.
  void restore(Loaded& input) const;

 private:
  bool lacks_names() const;
  bool is_of_another_run(const Loaded& input) const;
  void restore_findings(Profile& profile) const;
  void restore_rows(Ops& ops) const;

  std::filesystem::path folder_;
  InputKind kind_;
  const InputOptions& options_;
  std::optional<VerdictHead> head_;
  bool is_vouched_for_ = false;                  // by a manifest, as the source of the other files
  std::vector<std::string_view> changed_files_;  // that the verdict rests on
};

}  // namespace opstamp
