#include "host/ingest/dump/convert.hpp"

#include <algorithm>

#include "host/base/encoding.hpp"
#include "host/base/files.hpp"
#include "host/base/text.hpp"
#include "host/ingest/dump/buffers.hpp"
#include "host/ingest/dump/dump.hpp"
#include "host/ingest/dump/hex_dump.hpp"
#include "host/ingest/dump/snapshots.hpp"
#include "host/ingest/dump/stream.hpp"
#include "host/ingest/dump/version_1.hpp"

namespace opstamp {
namespace fs = std::filesystem;
namespace dump {
namespace {

constexpr uint64_t kMaxDumpBytes = uint64_t{8} << 30;
constexpr size_t kBlockBytes = 1 << 20;

enum class RawKind : uint8_t { kDump, kHex, kStream };

// Stale memory may start as gzip does, so here the name decides.
ByteSource raw_source(const fs::path& path) {
  if (path.extension() == ".gz") {
    return [file = std::make_shared<InputFile>(path)](std::span<char> into) {
      const size_t count = file->read(into);
      file->throw_if_damaged();
      return count;
    };
  }
  return [file = std::make_shared<File>(File::open(path))](std::span<char> into) { return file->read(into); };
}

// Whether any of the source's bytes, which it gives in blocks that overlap, pass the test.
bool holds(const ByteSource& source, const std::function<bool(std::string_view)>& test) {
  constexpr size_t kOverlapBytes = 16;
  for (std::string block(kBlockBytes, '\0'); source(std::span(block).subspan(kOverlapBytes)) != 0;) {
    if (test(block)) return true;
    std::copy_n(block.end() - kOverlapBytes, kOverlapBytes, block.begin());
  }
  return false;
}

bool has_frame(std::string_view bytes) { return bytes.find(bytes_of(kFrameMagic)) != std::string_view::npos; }

// A dump may hold frames too, and a stream never holds a buffer. Its console may print any text.
RawKind kind_of_raw(const RawInput& input) {
  std::string start(kBlockBytes, '\0');
  start.resize(raw_source(input.file)(start));
  if (start.empty()) throw Error(input.name + ": the file is empty");
  if (start.starts_with(kCaptureMagic)) throw Error(input.name + ": this is a capture, which needs no --elf");
  bool has_frames = false;
  const auto has_its_buffer = [&](std::string_view block) {
    has_frames = has_frames || has_frame(block);
    return has_buffer(block);
  };
  if (holds(raw_source(input.file), has_its_buffer)) return RawKind::kDump;
  return !has_frames && is_hex_dump(to_utf8(start)) ? RawKind::kHex : RawKind::kStream;
}

HexDump read_memory(const RawInput& input, RawKind kind) {
  HexDump memory;
  if (kind == RawKind::kDump) {
    memory.bytes[0] = read_all(raw_source(input.file), input.file, kMaxDumpBytes);
    return memory;
  }
  memory = read_hex_dump(read_text_file(input.file, kMaxDumpBytes), input.name);
  if (std::ranges::any_of(memory.bytes, [](const auto& extent) { return has_buffer(extent.second); }))
    return memory;
  throw Error(
      fmt::format("{}: its words of {} hold no buffer of the profiler's; they must be the whole words of one "
                  "memory, in order and without check bits, from after opstamp_start() has returned 0",
                  input.name, counted(memory.word_bytes, "byte")));
}

bool is_of_version_1(std::string_view dump) {
  const std::vector<size_t> offsets = find_buffers(dump);
  const auto version_at = [&](size_t offset) {
    return from_bytes<opstamp_buffer>(dump.substr(offset)).version;
  };
  const auto known = std::ranges::find_if(offsets, [&](size_t offset) {
    return version_at(offset) >= 1 && version_at(offset) <= kNewestBufferVersion;
  });
  return known != offsets.end() && version_at(*known) == 1;
}

class Conversion {
 public:
  Conversion(CaptureWriter& capture, std::vector<FirmwareFile> images, const FrameInfo& info)
      : frames(capture, std::move(images), info) {}

  void add_dump(const HexDump& memory, const std::string& name) {
    std::vector<Extent> extents;
    extents.reserve(memory.bytes.size());
    for (const auto& [offset, bytes] : memory.bytes) {
      const auto unknown = memory.unknown_bits.find(offset);
      extents.push_back({offset, bytes});
      if (unknown != memory.unknown_bits.end()) extents.back().unknown_bits = unknown->second;
    }
    for (const Finding& finding : memory.findings) frames.write(finding);
    snapshots.add(extents, name);
  }

  void add_stream(const RawInput& input, const std::function<void(double)>& on_progress) {
    const ByteSource source = raw_source(input.file);
    const uint64_t frames_before = stream.frames();
    const auto file_bytes = static_cast<double>(fs::file_size(input.file));
    stream.start(input.name);
    std::string block(kBlockBytes, '\0');
    uint64_t bytes = 0;
    while (const size_t count = source(block)) {
      stream.add({block.data(), count});
      on_progress(std::min(1.0, static_cast<double>(bytes += count) / file_bytes));
    }
    if (stream.frames() == frames_before) throw Error(input.name + ": " + stream.complaint());
  }

  FrameRecorder frames;
  HartNumbers numbers{frames};
  Snapshots snapshots{frames};
  StreamConverter stream{frames, numbers, &snapshots};
};

void convert_all(std::span<const RawInput> inputs, const std::vector<FirmwareFile>& images,
                 CaptureWriter& capture, const std::function<void(double)>& on_progress) {
  std::vector<RawKind> kinds;
  for (const RawInput& input : inputs) kinds.push_back(kind_of_raw(input));
  const bool has_stream = std::ranges::count(kinds, RawKind::kStream) != 0;
  std::optional<Conversion> conversion;
  const auto started = [&]() -> Conversion& {
    if (conversion) return *conversion;
    return conversion.emplace(
        capture, images,
        FrameInfo{has_stream ? FrameSource::kStream : FrameSource::kDump, has_stream && inputs.size() == 1});
  };
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (kinds[i] == RawKind::kStream) continue;
    const HexDump memory = read_memory(inputs[i], kinds[i]);
    const auto old =
        std::ranges::find_if(memory.bytes, [](const auto& extent) { return is_of_version_1(extent.second); });
    if (old == memory.bytes.end()) {
      started().add_dump(memory, inputs[i].name);
      on_progress(static_cast<double>(i) / static_cast<double>(2 * inputs.size()));
    } else if (inputs.size() == 1 && images.size() == 1 && memory.findings.empty()) {
      return at_place(inputs[i].name,
                      [&] { convert_version_1(old->second, images[0].elf, images[0].name, capture); });
    } else {
      throw Error(memory.findings.empty()
                      ? inputs[i].name +
                            ": its buffers are of version 1, so it must be decoded alone, with one --elf"
                      : memory.findings.front().message);
    }
  }
  started().snapshots.write(started().numbers, [&](double fraction) { on_progress((1 + fraction) / 2); });
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (kinds[i] == RawKind::kStream) started().add_stream(inputs[i], on_progress);
  }
  started().stream.finish();
  started().frames.finish();
}

}  // namespace
}  // namespace dump

FirmwareFiles::FirmwareFiles(std::span<const fs::path> paths) {
  for (const fs::path& path : paths)
    all_.push_back({path.string(), elves_.emplace_back(ElfFile::read(path))});
}

bool is_dump(const fs::path& path) { return dump::holds(file_source(path), dump::has_buffer); }

bool needs_elf(const fs::path& path) {
  return dump::holds(
             file_source(path),
             [](std::string_view block) { return dump::has_buffer(block) || dump::has_frame(block); }) ||
         dump::is_hex_dump(to_utf8(read_start(path, dump::kBlockBytes)));
}

void convert_raw(std::span<const RawInput> inputs, const FirmwareFiles& firmware, const fs::path& capture,
                 const std::function<void(double)>& on_progress) {
  for (const RawInput& input : inputs) refuse_to_replace(capture, {input.file});
  for (const FirmwareFile& elf : firmware.all()) refuse_to_replace(capture, {elf.name});
  // The folder is made only once there is something to write.
  std::optional<AtomicFile> file;
  CaptureWriter writer([&](std::string_view bytes) {
    if (!file) {
      ensure_writable_folder(fs::absolute(capture).parent_path());
      file.emplace(capture);
    }
    file->write(bytes);
  });
  dump::convert_all(inputs, firmware.all(), writer, [&](double fraction) {
    if (on_progress) on_progress(fraction);
  });
  file.value().commit();
}

void convert_dump(const fs::path& dump, const fs::path& elf, const fs::path& capture) {
  convert_raw(std::array{RawInput{dump, dump.string()}}, FirmwareFiles({&elf, 1}), capture);
}

void convert_dump(std::string_view bytes, const ElfFile& elf, const std::string& elf_name,
                  CaptureWriter& capture) {
  if (dump::is_of_version_1(bytes)) return dump::convert_version_1(bytes, elf, elf_name, capture);
  const bool is_stream = !dump::has_buffer(bytes);
  dump::Conversion conversion(capture, {{elf_name, elf}},
                              {is_stream ? FrameSource::kStream : FrameSource::kDump, is_stream});
  if (is_stream) {
    conversion.stream.start("the stream");
    conversion.stream.add(bytes);
    conversion.stream.finish();
    if (conversion.stream.frames() == 0) throw Error(conversion.stream.complaint());
  } else {
    conversion.snapshots.add(std::array{Extent{0, bytes}}, "the dump");
    conversion.snapshots.write(conversion.numbers, {});
  }
  conversion.frames.finish();
}

}  // namespace opstamp
