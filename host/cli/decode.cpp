#include <fmt/core.h>

#include "host/base/files.hpp"
#include "host/cli/commands.hpp"
#include "host/cli/progress.hpp"
#include "host/ingest/dump/dump.hpp"
#include "host/ingest/expect/expected_ops.hpp"
#include "host/render/folder/output_folder.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp::cli {

int decode(const std::filesystem::path& capture, const OutputArguments& output, bool is_new) {
  WrittenFolder result = [&] {
    Progress progress;
    return write_folder(capture, output.folder,
                        {output.only == "ops", output.strict, progress.of_reading(), output.expect});
  }();
  if (is_new) result.files.insert(result.files.begin(), capture);
  fmt::print("{}\nWrote:\n", summary_text(result.profile, result.ops));
  for (const std::filesystem::path& file : result.files) fmt::print("  {}\n", file.string());
  return result.profile.findings.ok() ? kClean : kFailed;
}

int decode_dump(const std::filesystem::path& dump, const std::filesystem::path& elf,
                const OutputArguments& output) {
  const std::filesystem::path capture = output.folder / kCaptureName;
  if (!output.expect.empty()) {
    // A list that cannot be read must not cost the folder its earlier profile.
    Findings unused;
    read_expected_ops(output.expect, unused);
    refuse_to_replace(output.folder / kOpsName, {output.expect});
  }
  convert_dump(dump, elf, capture);
  remove_outputs(output.folder);
  return decode(capture, output, true);
}

}  // namespace opstamp::cli
