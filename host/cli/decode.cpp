#include <fmt/core.h>

#include "host/cli/commands.hpp"
#include "host/cli/progress.hpp"
#include "host/folder/output_folder.hpp"
#include "host/output/summary.hpp"

namespace opstamp::cli {

int decode(const std::filesystem::path& capture, const OutputArguments& output, bool is_new) {
  DecodedFolder result = [&] {
    Progress progress;
    return decode_to_folder(capture, output.folder,
                            {output.only == "ops", output.strict, progress.of_reading(), output.expect});
  }();
  if (is_new) result.files.insert(result.files.begin(), capture);
  fmt::print("{}\nWrote:\n", render_summary(result.profile, result.rows));
  for (const std::filesystem::path& file : result.files) fmt::print("  {}\n", file.string());
  return result.profile.findings.ok() ? kClean : kFailed;
}

}  // namespace opstamp::cli
