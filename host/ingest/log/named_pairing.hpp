// Pairs one RISC's rows for one launch. Unlike a capture's, a log's ends have names, so one that is missing
// or wrong spoils only its own zone.
#pragma once

#include <array>

#include "host/ingest/log/row_file.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

class NamedPairing {
 public:
  // Findings name `file` and the rows' lines.
  NamedPairing(const std::string& file, Profile& profile, ProfileSink& sink)
      : file_(file), profile_(profile), sink_(sink) {}

  // Sends the markers and zones to the sink, and fills in `run`, which has only its origin so far.
  void pair(RowRange rows, RiscRun& run);

 private:
  struct Begin {
    LogRow row;
    uint64_t index = 0;
  };

  std::vector<Begin>& stack_of(const LogRow& row) { return stacks_[static_cast<size_t>(row.role)]; }
  const std::string& name_of_row(const LogRow& row) const { return profile_.sites[row.site].name; }
  Interval* interval_of(const LogRow& row);
  bool is_exact(const LogRow& row) const;
  void check_times(const RowRange& rows);
  void close(const LogRow& end, uint64_t index);
  void send_markers(const RowRange& rows);
  void report(FindingKind kind, const LogRow& row, std::string_view text);
  void report_open(const LogRow& begin);
  void report_unpaired(const LogRow& end);

  const std::string& file_;
  Profile& profile_;
  ProfileSink& sink_;
  RiscRun* run_ = nullptr;
  // The firmware zone, as far as it is known.
  uint64_t first_cycle_ = 0;
  uint64_t last_cycle_ = 0;
  // By role: firmware and kernel zones are paired apart, so that a stale marker among them spoils neither.
  std::array<std::vector<Begin>, 3> stacks_;
  std::vector<uint64_t> left_out_;
  std::vector<LogRow> buffer_;
  std::vector<Marker> markers_;
  std::vector<Zone> zones_;
};

}  // namespace opstamp
