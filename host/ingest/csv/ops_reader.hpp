// Reads an ops CSV into the `ops` table.
#pragma once

#include <unordered_map>

#include "host/ingest/csv/bad_rows.hpp"
#include "host/ingest/csv/op_description.hpp"
#include "host/ingest/csv/ops_rows.hpp"
#include "host/store/profile.hpp"

namespace opstamp {

// By its OP TYPE cell. Only where that is empty does the name count: tt-metal marks its fallbacks "(torch)".
OpKind kind_of_listed_op(std::string_view op_type, std::string_view name);

class OpsCsvReader {
 public:
  OpsCsvReader(std::span<const std::string> header, bool has_decimal_comma, Ops& ops);

  // There must be a cell for each column. A time that cannot be one is null, and is added to `bad_cells`.
  void append(std::span<const std::string_view> cells, BadCells* bad_cells = nullptr);
  // Sets the table's `chip`.
  void finish();

 private:
  using Place = std::optional<size_t>;

  std::string_view text(Place column) const { return column ? plain_name(cells_[*column]) : ""; }
  std::string_view fault_in_time(const NullableColumn<double>* column, std::string_view cell,
                                 std::optional<double> ns) const;
  void append_description(size_t row);
  void note_chip();

  Ops& ops_;
  bool has_decimal_comma_;
  std::span<const std::string_view> cells_;
  Place name_;
  bool is_device_only_;
  Place type_, findings_;
  std::vector<std::pair<size_t, NullableColumn<uint64_t>*>> counts_;
  std::vector<std::pair<size_t, NullableColumn<double>*>> numbers_;
  std::vector<std::pair<size_t, std::string>> measures_;
  DescriptionColumns description_;
  RecordingRows recordings_;
  std::vector<size_t> recording_rows_;
  std::string key_;
  std::unordered_map<std::string, const OpDescription*> known_;
  std::array<std::pair<Place, std::string>, 6> chip_;  // each column, and its first cell that is not empty
  std::array<Place, 3> firmware_;                      // its first cycle, its last, and its ns
  double longest_firmware_ns_ = 100;
  std::optional<double> implied_mhz_;
};

// What the FINDINGS and MARKERS LOST cells remember of the run that the file came from.
void add_listed_findings(const Ops& ops, Profile& profile);

// A bad row is a finding with its line number, and is left out. Throws Error if no row is good.
Ops read_ops_csv(TableReader& table, Findings& findings);

}  // namespace opstamp
