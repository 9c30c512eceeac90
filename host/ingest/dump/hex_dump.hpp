// Memory as $writememh and `objcopy -O verilog` write it: hexadecimal words, and an @ before a word's number.
#pragma once

#include <map>

#include "host/base/findings.hpp"

namespace opstamp::dump {

struct HexDump {
  std::map<uint64_t, std::string> bytes;  // by their offsets. Words are little-endian, and x and z are 0
  std::map<uint64_t, std::string> unknown_bits;  // for those of `bytes` that have any, up to the last
  uint32_t word_bytes = 0;
  std::vector<Finding> findings;
};

// Whether the start of a text is mostly such words.
bool is_hex_dump(std::string_view start);

// A word that cannot be read is 0, and a finding that names the file and the line.
HexDump read_hex_dump(std::string_view text, const std::string& name);

}  // namespace opstamp::dump
