// The reader of $writememh files.
#include <cstdlib>

#include "host/ingest/dump/hex_dump.hpp"
#include "tests/fuzz/refusal.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace opstamp::dump;
  is_hex_dump({data, size});
  parse_or_refuse([&] {
    const HexDump memory = read_hex_dump({data, size}, "ram.hex");
    for (const auto& [offset, bytes] : memory.bytes) {
      if (!bytes.empty() && bytes.size() % memory.word_bytes != 0) std::abort();
    }
    for (const auto& [offset, unknown] : memory.unknown_bits) {
      if (unknown.size() > memory.bytes.at(offset).size()) std::abort();
    }
  });
  return 0;
}
