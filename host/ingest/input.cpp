#include "host/ingest/input.hpp"

#include <fmt/core.h>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/manifest.hpp"
#include "host/capture/capture.hpp"
#include "host/ingest/csv/ops_reader.hpp"
#include "host/ingest/dump/convert.hpp"
#include "host/ingest/log/log_rows.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

// A capture is known by its first bytes, or if those are damaged, by its first chunk's.
bool is_capture(std::string_view start) {
  return kCaptureMagic.starts_with(start.substr(0, kCaptureMagic.size())) ||
         (start.size() > kCaptureHeaderBytes && start[kCaptureHeaderBytes] == '\xC7');
}

}  // namespace

ByteSource source_with_progress(const fs::path& file, const InputOptions& options, Findings& findings) {
  std::error_code error;
  const auto bytes = static_cast<double>(fs::file_size(file, error));
  return [input = std::make_shared<InputFile>(file), &options, &findings,
          bytes](std::span<char> into) -> size_t {
    if (!input->damage().empty()) return 0;
    const size_t count = input->read(into);
    if (!input->damage().empty()) findings.add({FindingKind::kCorruptData, input->damage()});
    if (options.on_progress && count > 0)
      options.on_progress(static_cast<double>(input->bytes_read()) / bytes);
    return count;
  };
}

std::pair<fs::path, InputKind> identify_input(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    refuse_mixed_folder(path);
    for (const std::string_view name : {kCaptureName, kDeviceLogName, kOpsName}) {
      for (const fs::path& file : {path / name, (path / name).concat(".gz")}) {
        if (fs::exists(file, error)) return identify_input(file);
      }
    }
    throw Error(fmt::format("{}: the folder has no {}, {} or {}", path.string(), kCaptureName, kDeviceLogName,
                            kOpsName));
  }
  if (fs::is_other(path, error))
    throw Error(path.string() + ": input is read more than once, so it must be a file and not a pipe");
  const std::string start = read_start(path, 64);
  if (start.empty()) throw Error(path.string() + ": the file is empty");
  if (is_capture(start)) return {path, InputKind::kCapture};
  if (start.starts_with("PK") || start.starts_with("\x1F\x8B")) {
    throw Error(path.string() + ": this is a workbook or an archive; save or unpack it as plain CSV");
  }
  const TableReader table(file_source(path), path.string(),
                          std::array{kOpsKeyColumns[0], kOpsKeyColumns[1], kOpsKeyColumns[2],
                                     kDeviceLogKeyColumns[0], kDeviceLogKeyColumns[1]});
  if (table.header().empty()) {
    if (needs_elf(path))
      throw Error(path.string() +
                  ": this is a raw dump or a stream; decode it first, with `opstamp decode FILE --elf "
                  "FIRMWARE -o DIR`");
    if (const std::string_view complaint = complaint_about_text(to_utf8(start)); !complaint.empty())
      throw Error(fmt::format("{}: this is not an opstamp capture, and {}", path.string(), complaint));
    throw Error(
        fmt::format("{}: this is not an opstamp capture, nor a device log or an ops CSV: no header has the "
                    "column \"{}\" or \"{}\". An instruction log needs --elf FIRMWARE",
                    path.string(), kDeviceLogKeyColumns[0], kOpsKeyColumn));
  }
  const bool has_ops = std::ranges::any_of(
      kOpsKeyColumns, [&](std::string_view key) { return table.column(key).has_value(); });
  return {path, has_ops ? InputKind::kOpsCsv : InputKind::kDeviceLog};
}

bool has_op_codes(const fs::path& ops_csv) {
  return TableReader(file_source(ops_csv), ops_csv.string(), kOpsKeyColumns)
      .column(kOpsKeyColumn)
      .has_value();
}

bool is_input(const fs::path& file, const fs::path& input, const fs::path& expect) {
  const std::array needed{identify_input(input).first, expect, input / kFindingsName, input / kOpsName};
  return std::ranges::any_of(needed, [&](const fs::path& other) { return is_same_file(file, other); });
}

void refuse_to_replace_input(const fs::path& output, const fs::path& input, const fs::path& expect) {
  if (is_input(output, input, expect)) refuse_to_replace(output, {output});
}

}  // namespace opstamp
