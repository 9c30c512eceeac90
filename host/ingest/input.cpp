#include "host/ingest/input.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/ingest/csv/ops_reader.hpp"
#include "host/ingest/dump/dump.hpp"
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

ByteSource source_with_progress(const fs::path& file, const InputOptions& options) {
  std::error_code error;
  const auto bytes = static_cast<double>(fs::file_size(file, error));
  return [source = file_source(file), &options, bytes, read = 0.0](std::span<char> into) mutable {
    const size_t count = source(into);
    if (options.on_progress && count > 0) options.on_progress((read += static_cast<double>(count)) / bytes);
    return count;
  };
}

std::pair<fs::path, InputKind> identify_input(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) {
    for (const std::string_view name : {kCaptureName, kDeviceLogName, kOpsName}) {
      if (fs::exists(path / name, error)) return identify_input(path / name);
    }
    throw Error(fmt::format("{}: the folder has no {}, {} or {}", path.string(), kCaptureName, kDeviceLogName,
                            kOpsName));
  }
  if (fs::is_other(path, error))
    throw Error(path.string() + ": input is read more than once, so it must be a file and not a pipe");
  std::string start(kCaptureHeaderBytes + 1, '\0');
  start.resize(File::open(path).read(start));
  if (start.empty()) throw Error(path.string() + ": the file is empty");
  if (is_capture(start)) return {path, InputKind::kCapture};
  if (start.starts_with("PK") || start.starts_with("\x1F\x8B")) {
    throw Error(path.string() + ": this is a workbook or an archive; save or unpack it as plain CSV");
  }
  const TableReader table(file_source(path), path.string(),
                          std::array{kOpsKeyColumn, kDeviceLogKeyColumns[0], kDeviceLogKeyColumns[1]});
  if (table.header().empty()) {
    if (is_dump(path))
      throw Error(path.string() +
                  ": this is a raw dump; decode it first, with `opstamp decode DUMP --elf FIRMWARE -o DIR`");
    throw Error(
        fmt::format("{}: this is not an opstamp capture, nor a device log or an ops CSV: no header has the "
                    "column \"{}\" or \"{}\"",
                    path.string(), kDeviceLogKeyColumns[0], kOpsKeyColumn));
  }
  return {path, table.column(kOpsKeyColumn) ? InputKind::kOpsCsv : InputKind::kDeviceLog};
}

}  // namespace opstamp
