#include "host/render/trace/export_input.hpp"

#include "host/base/error.hpp"
#include "host/base/files.hpp"

namespace opstamp {

std::filesystem::path file_to_export(const std::filesystem::path& input, const InputOptions& options,
                                     const std::vector<std::filesystem::path>& outputs) {
  const auto [file, kind] = identify_input(input);
  if (kind == InputKind::kOpsCsv)
    throw Error(file.string() + ": an ops CSV has no markers; export a capture or a device log");
  for (const std::filesystem::path& output : outputs) refuse_to_replace_input(output, input, options.expect);
  return file;
}

}  // namespace opstamp
