// Where bytes become text. It is UTF-8, unless a byte order mark names another form of Unicode.
#pragma once

#include <string>
#include <string_view>

#include "host/base/input_file.hpp"

namespace opstamp {

// Gives UTF-8, without the mark. Bytes that are no character are left for the reader to report.
ByteSource text_source(ByteSource bytes);
std::string to_utf8(std::string_view bytes);

// Whether it starts with UTF-16's byte order mark.
bool is_utf16(std::string_view bytes);

// Why a file that starts with this text cannot be read as text, or empty.
std::string_view complaint_about_text(std::string_view start);

// A whole file, unpacked, as UTF-8. Throws Error, naming it, if it is damaged, too large or not text.
std::string read_text_file(const std::filesystem::path& path, uint64_t max_bytes);

}  // namespace opstamp
