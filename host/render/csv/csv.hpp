// Buffered output that appears whole or not at all, and the cells of CSV files.
#pragma once

#include <fmt/compile.h>
#include <fmt/format.h>

#include <optional>
#include <string>

#include "host/base/chip.hpp"
#include "host/base/files.hpp"

namespace opstamp {

class TextFile {
 public:
  explicit TextFile(const std::filesystem::path& path) : file_(path) {}

  void write(std::string_view text) {
    buffer_.append(text);
    spill_if_full();
  }

  template <typename Format, typename... Arguments>
  void print(const Format& format, const Arguments&... arguments) {
    fmt::format_to(fmt::appender(buffer_), format, arguments...);
    spill_if_full();
  }

  void commit() {
    spill();
    file_.commit();
  }

 private:
  static constexpr size_t kBufferBytes = 256 << 10;

  void spill_if_full() {
    if (buffer_.size() >= kBufferBytes) spill();
  }

  void spill() {
    file_.write({buffer_.data(), buffer_.size()});
    buffer_.clear();
  }

  AtomicFile file_;
  fmt::memory_buffer buffer_;
};

// One line of plain text, whatever the name holds: quoted if need be, and never a spreadsheet's formula.
std::string csv_text(std::string_view text);

// "1350" or "62.5"; and "1.0240", since three decimals could be taken for grouped digits.
std::string mhz_text(const Chip& chip);

template <typename T>
std::string csv_number(const std::optional<T>& number) {
  return number ? std::to_string(*number) : "";
}

}  // namespace opstamp
