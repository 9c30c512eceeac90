#include "host/export/export_input.hpp"

#include "host/model/error.hpp"

namespace opstamp {

std::filesystem::path file_to_export(const std::filesystem::path& input, const InputOptions& options,
                                     const std::vector<std::filesystem::path>& outputs) {
  const auto [file, kind] = identify_input(input);
  if (kind == InputKind::kOpsCsv)
    throw Error(file.string() + ": an ops CSV has no markers; export a capture or a device log");
  for (const std::filesystem::path& output : outputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(file, output, ignored) ||
        std::filesystem::equivalent(options.expect, output, ignored)) {
      throw Error(output.string() + ": the export would replace its own input");
    }
  }
  return file;
}

}  // namespace opstamp
