#include "host/base/encoding.hpp"

#include <iconv.h>

namespace opstamp {
namespace {

// Without a mark, UTF-16 shows by the zero half of its first character.
const char* utf16_order(std::string_view bytes) {
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\xFF\xFE") || (bytes[0] != 0 && bytes[1] == 0)) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF") || (bytes[0] == 0 && bytes[1] != 0)) return "UTF-16BE";
  return nullptr;
}

}  // namespace

bool is_utf16(std::string_view bytes) { return utf16_order(bytes) != nullptr; }

std::string to_utf8(std::string_view bytes) {
  std::string text(bytes);
  if (const char* order = utf16_order(bytes)) {
    // If the conversion fails, the reader is left to complain of the bytes as they are.
    std::string converted(bytes.size() * 2, '\0');
    char* in = text.data();
    char* out = converted.data();
    size_t in_left = text.size();
    size_t out_left = converted.size();
    iconv_t converter = ::iconv_open("UTF-8", order);
    if (converter != reinterpret_cast<iconv_t>(-1)) {
      ::iconv(converter, &in, &in_left, &out, &out_left);
      ::iconv_close(converter);
    }
    if (in_left == 0) text = converted.substr(0, converted.size() - out_left);
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

}  // namespace opstamp
