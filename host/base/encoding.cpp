#include "host/base/encoding.hpp"

#include <fmt/core.h>
#include <unicode/ucnv.h>

#include <array>
#include <utility>

#include "host/base/error.hpp"

namespace opstamp {
namespace {

constexpr size_t kMarkBytes = 4;

// Of the byte order mark, which it takes off. Empty if there is none.
std::string_view take_encoding(std::string_view& bytes) {
  UErrorCode status = U_ZERO_ERROR;
  int32_t mark_bytes = 0;
  const char* name = ucnv_detectUnicodeSignature(
      bytes.data(), static_cast<int32_t>(std::min(bytes.size(), kMarkBytes)), &mark_bytes, &status);
  bytes.remove_prefix(mark_bytes);
  return name != nullptr ? name : "";
}

class TextDecoder {
 public:
  explicit TextDecoder(ByteSource source) : source_(std::move(source)) {
    refill(kMarkBytes);
    const std::string encoding(take_encoding(unread_));
    if (encoding.empty() || encoding == "UTF-8") return;
    UErrorCode status = U_ZERO_ERROR;
    from_.adoptInstead(ucnv_open(encoding.c_str(), &status));
    to_.adoptInstead(ucnv_open("UTF-8", &status));
    if (U_FAILURE(status) != 0)
      throw Error(fmt::format("text in {} cannot be read; save it as UTF-8", encoding));
  }

  size_t read(std::span<char> into) {
    if (from_.isValid() != 0) return convert(into);
    const size_t held = source_of(unread_)(into);
    unread_.remove_prefix(held);
    return held + (is_spent_ ? 0 : source_(into.subspan(held)));
  }

 private:
  void refill(size_t bytes) {
    block_.resize(bytes);
    unread_ = {block_.data(), source_(block_)};
    is_spent_ = unread_.size() < bytes;
  }

  size_t convert(std::span<char> into) {
    char* out = into.data();
    for (UErrorCode status = U_ZERO_ERROR; U_SUCCESS(status) != 0 && !is_done_;) {
      if (unread_.empty() && !is_spent_) refill(64 << 10);
      const char* in = unread_.data();
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, into.data() + into.size(), &in,
                     in + unread_.size(), pivot_.data(), &pivot_read_, &pivot_written_,
                     pivot_.data() + pivot_.size(), 0, static_cast<UBool>(is_spent_), &status);
      unread_.remove_prefix(in - unread_.data());
      is_done_ = is_spent_ && status != U_BUFFER_OVERFLOW_ERROR;
    }
    return out - into.data();
  }

  ByteSource source_;
  std::string block_;
  std::string_view unread_;  // of the block
  bool is_spent_ = false;
  bool is_done_ = false;
  icu::LocalUConverterPointer from_, to_;
  std::array<UChar, 1024> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
};

}  // namespace

ByteSource text_source(ByteSource bytes) {
  return [decoder = std::make_shared<TextDecoder>(std::move(bytes))](std::span<char> into) {
    return decoder->read(into);
  };
}

std::string to_utf8(std::string_view bytes) {
  return read_all(text_source(source_of(bytes)), {}, UINT64_MAX);
}

bool is_utf16(std::string_view bytes) { return take_encoding(bytes).starts_with("UTF-16"); }

std::string_view complaint_about_text(std::string_view start) {
  constexpr size_t kSearchedBytes = 64;
  if (start.substr(0, kSearchedBytes).find('\0') == std::string_view::npos) return "";
  return "it has zero bytes, so it cannot be read as text; if it is UTF-16 without a byte order mark, save "
         "it as "
         "UTF-8";
}

std::string read_text_file(const std::filesystem::path& path, uint64_t max_bytes) {
  InputFile file(path);
  const ByteSource text = text_source([&](std::span<char> into) { return file.read(into); });
  bool is_first = true;
  const auto checked = [&](std::span<char> into) {
    const size_t count = text(into);
    const std::string_view complaint =
        complaint_about_text({into.data(), std::exchange(is_first, false) ? count : 0});
    if (!complaint.empty()) throw Error(fmt::format("{}: {}", path.string(), complaint));
    return count;
  };
  std::string all = read_all(checked, path, max_bytes);
  file.throw_if_damaged();
  return all;
}

}  // namespace opstamp
