// An input as rows or as a sheet of text.
#pragma once

#include "host/compat/ops/op_table.hpp"
#include "host/compat/ops/sheet_reader.hpp"
#include "host/compat/profile_sink.hpp"
#include "host/compat/sink_load.hpp"

namespace opstamp {

struct Input {
  std::filesystem::path file;
  InputKind kind = InputKind::kCapture;
  Profile profile;          // of an ops CSV, only the findings: bad rows
  std::vector<OpRow> rows;  // empty for an ops CSV
  OpsSheet read_sheet;      // only for an ops CSV

  // Unless it was read as one, it has a row for each of `rows`.
  OpsSheet sheet() const;
};

// As load_profile().
Input load_input(const std::filesystem::path& path, const SinkMaker& make_sinks, const InputOptions& options);
Input load_input(const std::filesystem::path& path, const std::vector<ProfileSink*>& sinks = {},
                 const InputOptions& options = {});

}  // namespace opstamp
