#include "host/cli/decode.hpp"

#include "host/cli/console.hpp"
#include "host/cli/progress.hpp"
#include "host/ingest/dump/dump.hpp"
#include "host/render/text/summary.hpp"

namespace opstamp::cli {

int decode_into(ProfileWriter& folder, const std::filesystem::path& input, const OutputArguments& output) {
  const WrittenFolder result = [&] {
    Progress progress;
    return folder.write(input, {output.only == "ops", output.strict, progress.of_reading(), output.expect});
  }();
  print_summary(summary_text(result.profile, result.ops) + '\n' + list_of_written(result.files));
  return result.profile.findings.ok() ? kClean : kFailed;
}

int decode(const std::filesystem::path& input, const OutputArguments& output) {
  ProfileWriter folder(output.folder, inputs_of_decode(input, output.folder, output.expect));
  return decode_into(folder, input, output);
}

int decode_dump(const std::filesystem::path& dump, const std::filesystem::path& elf,
                const OutputArguments& output) {
  ProfileWriter folder(output.folder, std::array{dump, elf, output.expect});
  convert_dump(dump, elf, folder.staged_capture());
  return decode_into(folder, folder.staged_capture(), output);
}

}  // namespace opstamp::cli
