#include "host/query/ops/input.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/ingest/csv/ops_reader.hpp"
#include "host/ingest/dump/dump.hpp"
#include "host/ingest/log/device_log.hpp"
#include "host/ingest/ops/ops_sink.hpp"
#include "host/ingest/pages/audit.hpp"
#include "host/ingest/pages/decoder.hpp"
#include "host/store/fan_out.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace {

// A capture is known by its first bytes, or if those are damaged, by its first chunk's.
bool is_capture(std::string_view start) {
  return kCaptureMagic.starts_with(start.substr(0, kCaptureMagic.size())) ||
         (start.size() > kCaptureHeaderBytes && start[kCaptureHeaderBytes] == '\xC7');
}

// Returns false if the capture must be decoded again, to leave out the orphans that this pass has found.
bool stream_once(Loaded& input, std::vector<ProfileSink*> sinks, const InputOptions& options,
                 DecodeOptions& decoding) {
  Profile& profile = input.profile = {.findings = Findings(options.strict)};
  input.ops = Ops();
  Audit audit(profile.findings);
  std::optional<ExpectedLaunches> expected;
  if (!options.expect.empty())
    expected.emplace(read_expected_ops(options.expect, profile.findings), profile.findings);
  OpsSink ops(input.ops, expected ? &*expected : nullptr);
  sinks.insert(sinks.end(), {&audit, &ops});
  const std::string name = input.file.string();
  if (input.kind == InputKind::kDeviceLog) {
    TableReader table(source_with_progress(input.file, options), name, kDeviceLogKeyColumns);
    FanOut all(sinks);
    import_device_log(table, all, profile);
  } else {
    CaptureReader reader(source_with_progress(input.file, options), name);
    const size_t known_orphans = decoding.orphans.size();
    decoding.orphans.merge(decode(reader, name, sinks, profile, decoding));
    if (decoding.orphans.size() > known_orphans) return false;
  }
  profile.audited_markers = audit.matched_markers();
  profile.ids_checked =
      profile.run.profiled && ((input.kind == InputKind::kCapture && !profile.run.is_from_dump) || expected);
  ops.finish(profile);
  if (input.kind == InputKind::kCapture) input.ops.chip.dram_banks = dram_banks(profile.run.chip);
  return true;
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

Loaded load_profile(const fs::path& path, const SinkMaker& make_sinks, const InputOptions& options) {
  Loaded input;
  std::tie(input.file, input.kind) = identify_input(path);
  if (input.kind == InputKind::kOpsCsv) {
    if (!options.expect.empty())
      throw Error(input.file.string() +
                  ": --expect is for a capture or a device log, and this is an ops CSV");
    input.profile = {.findings = Findings(options.strict)};
    TableReader table(source_with_progress(input.file, options), input.file.string(),
                      std::array{kOpsKeyColumn});
    input.ops = read_ops_csv(table, input.profile.findings);
    return input;
  }
  // Which begins are orphans does not depend on which are left out, so a second pass is the last.
  for (DecodeOptions decoding{.checks_ids = options.expect.empty()};
       !stream_once(input, make_sinks(), options, decoding);) {
  }
  return input;
}

Loaded load_profile(const fs::path& path, const std::vector<ProfileSink*>& sinks,
                    const InputOptions& options) {
  return load_profile(
      path, [&] { return sinks; }, options);
}

}  // namespace opstamp
