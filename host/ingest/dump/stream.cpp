#include "host/ingest/dump/stream.hpp"

#include <zlib.h>

#include "host/base/text.hpp"

namespace opstamp::dump {
namespace {

constexpr size_t kChecksumBytes = sizeof(uint32_t);
constexpr std::string_view kGzipMagic = "\x1F\x8B";

enum class Candidate : uint8_t { kFrame, kBroken, kUnfinished };

// `bytes` start with the magic.
Candidate check_frame(std::string_view bytes) {
  if (bytes.size() < sizeof(opstamp_frame)) return Candidate::kUnfinished;
  const size_t checked = sizeof(opstamp_frame) + from_bytes<opstamp_frame>(bytes).bytes;
  if (checked + kChecksumBytes > OPSTAMP_FRAME_MAX_BYTES) return Candidate::kBroken;
  if (checked + kChecksumBytes > bytes.size()) return Candidate::kUnfinished;
  const uLong checksum = ::crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), checked);
  return checksum == from_bytes<uint32_t>(bytes.substr(checked)) ? Candidate::kFrame : Candidate::kBroken;
}

// Many a console driver, and a terminal, sends "\r\n" for each "\n".
std::string without_added_returns(std::string_view bytes) {
  std::string plain;
  for (size_t i = 0; i < bytes.size() && plain.size() < OPSTAMP_FRAME_MAX_BYTES; ++i) {
    if (!bytes.substr(i).starts_with("\r\n")) plain += bytes[i];
  }
  return plain;
}

}  // namespace

void StreamConverter::start(const std::string& name) {
  name_ = name;
  start_.clear();
  ++inputs_;
}

void StreamConverter::add(std::string_view bytes) {
  start_ += bytes.substr(0, kGzipMagic.size() - start_.size());
  unread_ += bytes;
  take_frames(false);
}

void StreamConverter::take_frames(bool is_last) {
  const std::string_view magic = bytes_of(kFrameMagic);
  size_t at = 0;
  for (size_t found = 0; (found = unread_.find(magic, at)) != std::string::npos;) {
    std::string_view bytes = std::string_view(unread_).substr(at = found);
    Candidate candidate = check_frame(bytes);
    std::string repaired;
    if (candidate == Candidate::kBroken)
      candidate = check_frame(bytes = repaired = without_added_returns(bytes));
    // A return at the very end may yet prove to be an added one.
    const bool may_be_whole = candidate == Candidate::kUnfinished ||
                              (candidate == Candidate::kBroken &&
                               unread_.size() - at <= 2 * OPSTAMP_FRAME_MAX_BYTES && unread_.ends_with('\r'));
    if (may_be_whole && !is_last) {
      unread_.erase(0, at);
      return;
    }
    at += magic.size();
    if (candidate != Candidate::kFrame) {
      ++broken_frames_;
      ++broken_since_good_;
      continue;
    }
    const auto header = from_bytes<opstamp_frame>(bytes);
    at += sizeof header + header.bytes;  // with its checksum, which is as long as the magic
    if (is_sound(header)) add({header, bytes.substr(sizeof header, header.bytes)});
    if (header.version > OPSTAMP_BUFFER_VERSION) newer_version_ = header.version;
  }
  unread_.erase(0, std::max(at, unread_.size() - std::min(unread_.size(), magic.size() - 1)));
}

void StreamConverter::add(Frame frame) {
  ++good_frames_;
  broken_since_good_ = 0;
  const auto [entry, is_new] = senders_.try_emplace(frame.header.hart);
  Sender& sender = entry->second;
  if (is_new || (sender.input != inputs_ && frame.header.number == 0))
    sender = {numbers_.take(frame.header.hart, name_)};
  sender.input = inputs_;
  frame.header.hart = sender.hart;
  const opstamp_buffer buffer =
      frame.header.kind == OPSTAMP_FRAME_BUFFER ? description_in(frame.payload) : opstamp_buffer{};
  if (is_sound(buffer) && buffer.level == 0 &&
      (!sender.description || !is_same_start(buffer, *sender.description) ||
       value_of(buffer.stop_cycle) != value_of(sender.description->stop_cycle))) {
    if (const std::string* dump = dumps_ != nullptr ? dumps_->dump_of(buffer) : nullptr) {
      throw Error(
          fmt::format("{} and {} are of one run of hart {}, and would count its ops twice; decode each "
                      "alone: the stream has the earlier ops, and the dump the last ones",
                      name_, *dump, buffer.hart));
    }
    sender.description = buffer;
    std::vector<CodeCheck> checks;
    for (const FirmwareFile& image : frames_.images())
      checks.push_back(compare_code(image.elf, value_of(buffer.code_address)));
    frames_.bind_fitting(sender.hart, checks, buffer);
  }
  frames_.add(frame);
}

std::string StreamConverter::complaint() const {
  if (newer_version_ != 0) {
    return fmt::format("its frames have format version {}, and this opstamp reads up to version {}",
                       newer_version_, OPSTAMP_BUFFER_VERSION);
  }
  if (start_ == kGzipMagic) return "it is packed with gzip; unpack it, or give `decode` a file named NAME.gz";
  if (broken_frames_ != 0)
    return "every frame in it is damaged; the port and the terminal must pass all 8 bits of each byte "
           "unchanged";
  return "it holds no buffer of the profiler's, and no frame of opstamp_drain(); a dump must be raw bytes or "
         "$writememh text, cover the buffers, and be taken after opstamp_start() has returned 0";
}

// Frames that are missing before a good one show in its number.
void StreamConverter::finish() {
  take_frames(true);
  if (newer_version_ != 0)
    frames_.write(Finding{FindingKind::kCorruptData, name_ + ": some of " + complaint()});
  if (broken_since_good_ == 0) return;
  frames_.write(Finding{FindingKind::kTruncated, fmt::format("{}: it ends with {} cut short or damaged",
                                                             name_, counted(broken_since_good_, "frame"))});
}

}  // namespace opstamp::dump
