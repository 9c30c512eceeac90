#include "host/compat/ops/input.hpp"

#include "host/base/files.hpp"
#include "host/compat/ops/op_rows.hpp"
#include "host/compat/ops/outputs.hpp"
#include "host/compat/sink_load.hpp"

namespace opstamp {

OpsSheet Input::sheet() const {
  return kind == InputKind::kOpsCsv ? read_sheet : sheet_of(rows, profile.run.chip);
}

Input load_input(const std::filesystem::path& path, const SinkMaker& make_sinks,
                 const InputOptions& options) {
  const auto [file, kind] = identify_input(path);
  // With --expect, load_profile() refuses an ops CSV.
  if (kind != InputKind::kOpsCsv || !options.expect.empty()) {
    Loaded loaded = load_profile(path, make_sinks, options);
    return {file, kind, std::move(loaded.profile), rows_of(loaded.ops)};
  }
  Input input{file, kind, {.findings = Findings(options.strict)}};
  TableReader table(source_with_progress(file, options, input.profile.findings), file.string(),
                    kOpsKeyColumns);
  if (options.sheet_stream != nullptr) {
    stream_ops_sheet(table, input.profile.findings, *options.sheet_stream);
  } else {
    input.read_sheet = read_ops_sheet(table, input.profile.findings);
  }
  return input;
}

Input load_input(const std::filesystem::path& path, const std::vector<ProfileSink*>& sinks,
                 const InputOptions& options) {
  return load_input(
      path, [&] { return sinks; }, options);
}

}  // namespace opstamp
