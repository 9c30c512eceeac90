#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "host/base/error.hpp"
#include "host/base/numbers.hpp"
#include "host/record/runtime/executable.hpp"

namespace opstamp {
namespace {

enum RecordType : uint8_t {
  kData = 0,
  kEndOfFile = 1,
  kStartSegment = 3,
  kUpperAddress = 4,
  kStartAddress = 5
};

// A record is its data's length, a 16-bit address, a type, the data and a checksum.
constexpr size_t kDataOffset = 4;

std::vector<uint8_t> parse_record(std::string_view line) {
  if (!line.starts_with(':') || line.size() % 2 == 0) throw Error("this is not an Intel HEX record");
  std::vector<uint8_t> record(line.size() / 2);
  for (size_t i = 0; i < record.size(); ++i) {
    const std::optional<uint8_t> byte = exact_number<uint8_t>(line.substr(1 + 2 * i, 2), 16);
    if (!byte) throw Error("a digit is not hexadecimal");
    record[i] = *byte;
  }
  if (record.size() <= kDataOffset || record.size() != kDataOffset + record[0] + 1U)
    throw Error("the record's length is wrong");
  if (std::accumulate(record.begin(), record.end(), 0U) % 256 != 0)
    throw Error("the record's checksum is wrong");
  return record;
}

}  // namespace

std::vector<std::byte> parse_intel_hex(std::string_view text, uint32_t base, uint32_t max_bytes) {
  std::vector<std::byte> bytes;
  uint32_t upper = 0;
  size_t number = 1;
  try {
    for (; !text.empty(); ++number) {
      std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(text.size(), line.size() + 1));
      line = line.substr(0, line.find_last_not_of(" \t\r") + 1);
      if (line.empty()) continue;
      const std::vector<uint8_t> record = parse_record(line);
      const auto data = std::as_bytes(std::span(record)).subspan(kDataOffset, record[0]);
      const uint8_t type = record[3];
      if (type == kEndOfFile) return bytes;
      if (type == kUpperAddress && data.size() == 2) {
        upper = uint32_t{record[kDataOffset]} << 24 | uint32_t{record[kDataOffset + 1]} << 16;
      } else if (type == kData) {
        const uint64_t offset = uint32_t{(upper | record[1] << 8 | record[2]) - base};
        if (offset + data.size() > max_bytes)
          throw Error("the record lies outside the firmware's part of L1");
        bytes.resize(std::max(bytes.size(), offset + data.size()));
        std::ranges::copy(data, bytes.begin() + offset);
      } else if (type != kStartAddress && type != kStartSegment) {
        throw Error(fmt::format("records of type {} are not supported", type));
      }
    }
    throw Error("the file has no end record; is it cut short?");
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}", number, error.what()));
  }
}

}  // namespace opstamp
