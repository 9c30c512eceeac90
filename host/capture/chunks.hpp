// The capture file's framing: a header, then checksummed chunks. docs/formats.md describes it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "host/base/input_file.hpp"

namespace opstamp {

inline constexpr std::string_view kCaptureMagic = "\x89OPSTAMP";
inline constexpr size_t kCaptureHeaderBytes = 12;
inline constexpr size_t kChunkHeaderBytes = 28;
inline constexpr uint32_t kMaxChunkBytes = 16 << 20;

// A capture says 3 only if it has frames, so that earlier releases still open the rest.
inline constexpr uint32_t kNewestCaptureVersion = 3;

void append_capture_header(std::string& out);
void mark_as_newest_version(std::string& capture);
// `index` counts the file's chunks from 0.
void append_chunk(std::string& out, uint32_t kind, uint32_t index, std::string_view payload);

struct Chunk {
  uint32_t kind = 0;
  uint64_t offset = 0;
  std::string_view payload;
  std::shared_ptr<const void> owner;  // of the payload
};

// A part of the file that cannot be used.
struct Damage {
  uint64_t offset = 0;
  uint64_t bytes = 0;
  std::string cause;
  bool is_cut = false;  // the file ends here, in the middle of a chunk
};

// After damage it resumes at the next good chunk. Its source may give fewer bytes than it was asked for, as
// one that follows a growing file does, and ends by giving none.
class ChunkReader {
 public:
  // Throws Error, naming `name`, if this is no capture or one of a newer version.
  ChunkReader(ByteSource source, const std::string& name);

  std::optional<std::variant<Chunk, Damage>> next();
  uint64_t offset() const { return offset_; }

 private:
  struct Header;

  std::string_view peek(size_t bytes);
  void refill(size_t bytes);
  void consume(size_t bytes);
  std::optional<Header> peek_header();
  Damage resynchronise();

  ByteSource source_;
  std::shared_ptr<std::string> window_;
  std::vector<std::shared_ptr<std::string>> windows_;  // those that no chunk holds are used again
  std::string_view unread_;                            // of window_
  bool source_is_spent_ = false;
  uint64_t offset_ = 0;
  std::optional<uint32_t> next_index_ = 0;  // unknown after damage
  std::optional<uint32_t> last_index_;
  std::optional<Damage> header_damage_;
};

}  // namespace opstamp
