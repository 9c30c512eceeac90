#include "host/capture/chunks.hpp"

#include <fmt/core.h>
#include <opstamp/format.h>
#include <xxhash.h>
#ifdef OPSTAMP_HAS_XXH_DISPATCH
#define XXH_DISPATCH_DISABLE_REPLACE
#include <xxh_x86dispatch.h>
#endif

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/text.hpp"

namespace opstamp {
namespace {

static_assert(std::endian::native == std::endian::little, "captures and device memory are read in place");

constexpr std::string_view kSync = "\xC7OPC";
constexpr size_t kReadBytes = 128 << 10;

template <typename T>
void append(std::string& out, T value) {
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename T>
T load(std::string_view bytes, size_t offset) {
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

uint64_t checksum(std::string_view bytes) { return XXH3_64bits(bytes.data(), bytes.size()); }

// The same, with the widest vectors that the processor has. Not for writers: after any use of AVX-512, some
// processors run the simulation around them a third slower.
uint64_t fast_checksum(std::string_view bytes) {
#ifdef OPSTAMP_HAS_XXH_DISPATCH
  return XXH3_64bits_dispatch(bytes.data(), bytes.size());
#else
  return checksum(bytes);
#endif
}

}  // namespace

void append_capture_header(std::string& out) {
  out += kCaptureMagic;
  append<uint32_t>(out, OPSTAMP_FORMAT_VERSION);
}

void mark_as_newest_version(std::string& capture) {
  std::memcpy(&capture.at(kCaptureMagic.size()), &kNewestCaptureVersion, sizeof kNewestCaptureVersion);
}

// The header has a checksum of its own, so a damaged length is never believed.
void append_chunk(std::string& out, uint32_t kind, uint32_t index, std::string_view payload) {
  if (payload.size() > kMaxChunkBytes) {
    throw Error(fmt::format("a record of {} is over the capture's limit of {}",
                            counted(payload.size(), "byte"), grouped(kMaxChunkBytes)));
  }
  const size_t start = out.size();
  out += kSync;
  append(out, kind);
  append(out, index);
  append<uint32_t>(out, payload.size());
  append(out, checksum(payload));
  append<uint32_t>(out, checksum(std::string_view(out).substr(start)));
  out += payload;
}

struct ChunkReader::Header {
  uint32_t kind;
  uint32_t index;
  uint32_t bytes;
  uint64_t checksum;
};

ChunkReader::ChunkReader(ByteSource source, const std::string& name) : source_(std::move(source)) {
  const std::string header(peek(kCaptureHeaderBytes));
  if (header.empty()) throw Error(name + ": the file is empty");
  const bool has_magic = kCaptureMagic.starts_with(std::string_view(header).substr(0, kCaptureMagic.size()));
  if (has_magic && header.size() < kCaptureHeaderBytes)
    throw Error(name + ": the capture is cut short in its header");
  consume(header.size());
  if (!has_magic && !peek_header()) throw Error(name + ": this is not an opstamp capture");
  const auto version = load<uint32_t>(header, kCaptureMagic.size());
  if (has_magic && version > kNewestCaptureVersion) {
    throw Error(
        fmt::format("{}: the capture has format version {}, and this opstamp reads up to version {}; "
                    "use a newer opstamp",
                    name, version, kNewestCaptureVersion));
  }
  if (!has_magic || version == 0) header_damage_ = {0, kCaptureHeaderBytes, "the file's header is damaged"};
}

// Moves what is unread to the start of a window that has room for `bytes`, and fills the rest.
void ChunkReader::refill(size_t bytes) {
  const std::shared_ptr<std::string> old = std::exchange(window_, nullptr);
  auto spare = std::ranges::find_if(windows_,
                                    [&](const auto& one) { return one.use_count() == (one == old ? 2 : 1); });
  if (spare == windows_.end()) spare = windows_.insert(spare, std::make_shared<std::string>());
  window_ = *spare;
  const size_t kept = unread_.size();
  if (window_->size() < bytes + kReadBytes) {
    std::string larger(unread_);
    larger.resize(std::max(bytes, kReadBytes) + kReadBytes);
    window_->swap(larger);
  } else if (kept > 0) {
    std::memmove(window_->data(), unread_.data(), kept);
  }
  const std::span<char> room = std::span(*window_).subspan(kept, std::max(bytes - kept, kReadBytes));
  const size_t count = source_(room);
  unread_ = {window_->data(), kept + count};
  source_is_spent_ = count == 0;
}

std::string_view ChunkReader::peek(size_t bytes) {
  while (unread_.size() < bytes && !source_is_spent_) refill(bytes);
  return unread_.substr(0, bytes);
}

void ChunkReader::consume(size_t bytes) {
  unread_.remove_prefix(bytes);
  offset_ += bytes;
}

std::optional<ChunkReader::Header> ChunkReader::peek_header() {
  const std::string_view bytes = peek(kChunkHeaderBytes);
  if (bytes.size() < kChunkHeaderBytes || !bytes.starts_with(kSync)) return std::nullopt;
  if (load<uint32_t>(bytes, 24) != static_cast<uint32_t>(checksum(bytes.substr(0, 24)))) return std::nullopt;
  return Header{load<uint32_t>(bytes, 4), load<uint32_t>(bytes, 8), load<uint32_t>(bytes, 12),
                load<uint64_t>(bytes, 16)};
}

Damage ChunkReader::resynchronise() {
  const uint64_t start = offset_;
  do {
    consume(1);
    consume(std::min(unread_.find(kSync.front()), unread_.size()));
  } while (!peek(1).empty() && !peek_header());
  next_index_.reset();
  return {start, offset_ - start, "no chunk starts here"};
}

std::optional<std::variant<Chunk, Damage>> ChunkReader::next() {
  if (header_damage_) return *std::exchange(header_damage_, std::nullopt);
  const uint64_t start = offset_;
  const std::optional<Header> header = peek_header();
  if (!header && peek(kChunkHeaderBytes).size() == kChunkHeaderBytes) return resynchronise();
  if (header && header->bytes > kMaxChunkBytes) {
    Damage damage = resynchronise();
    damage.cause = fmt::format("a chunk claims {}, over the limit of {}", counted(header->bytes, "byte"),
                               grouped(kMaxChunkBytes));
    return damage;
  }
  if (header && next_index_ && header->index > *next_index_) {
    const uint32_t missing = header->index - *std::exchange(next_index_, std::nullopt);
    return Damage{start, 0, fmt::format("{} should be here", counted(missing, "more chunk"))};
  }
  const size_t wanted = kChunkHeaderBytes + (header ? header->bytes : 0);
  const std::string_view bytes = peek(wanted);
  if (bytes.empty()) return std::nullopt;
  if (bytes.size() < wanted) {
    consume(bytes.size());
    return Damage{start, bytes.size(), "the file ends inside a chunk", true};
  }
  const std::string_view payload = bytes.substr(kChunkHeaderBytes);
  if (fast_checksum(payload) != header->checksum) {
    // If bytes were taken out or put in, the next chunk is not where this one's length says.
    Damage damage = resynchronise();
    damage.cause = "a chunk's checksum is wrong";
    return damage;
  }
  consume(wanted);
  if (last_index_ && header->index <= *last_index_)
    return Damage{start, wanted, "a chunk is repeated or out of order"};
  last_index_ = header->index;
  next_index_ = header->index + 1;
  return Chunk{header->kind, start, payload, window_};
}

}  // namespace opstamp
