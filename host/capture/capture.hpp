// Writes and reads the records of a capture file.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <variant>

#include "host/capture/chunks.hpp"
#include "host/capture/codec.hpp"

namespace opstamp {

using ByteSink = std::function<void(std::string_view)>;

// These throw Error if the file cannot be opened. A source unpacks gzip, and ends where that is damaged.
ByteSink file_sink(const std::filesystem::path& path);
ByteSource file_source(const std::filesystem::path& path);

class CaptureWriter {
 public:
  explicit CaptureWriter(ByteSink sink);

  void write(const Record& record);
  void write_hart_record(const HartRecord& record);
  // What is flushed outlives the process.
  void flush();

 private:
  void append(uint32_t kind, std::string_view payload);

  ByteSink sink_;
  std::string pending_;
  uint32_t chunks_ = 0;
};

class CaptureReader {
 public:
  using Item = std::variant<PageBatchView, Record, Damage, HartRecord>;

  // Throws Error, naming `name`, if this is no capture or one of a newer version.
  CaptureReader(ByteSource source, const std::string& name) : chunks_(std::move(source), name) {}

  // Passes over chunks of kinds that it does not know. Records are within the limits in docs/formats.md.
  std::optional<std::variant<Record, Damage>> next();
  // Likewise, but it does not copy pages, and gives a HartRecord too.
  std::optional<Item> next_in_place();
  uint64_t offset() const { return chunks_.offset(); }

 private:
  ChunkReader chunks_;
};

}  // namespace opstamp
