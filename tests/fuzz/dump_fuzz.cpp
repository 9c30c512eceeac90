// The reader of raw dumps, and the decoding of the capture that it makes.
#include "tests/support/decoded.hpp"

#ifndef OPSTAMP_GOLDEN_ELF
#define OPSTAMP_GOLDEN_ELF "tests/golden/v1/dump/firmware.elf"
#endif

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace opstamp;
  static const ElfFile elf = ElfFile::read(OPSTAMP_GOLDEN_ELF);
  std::string capture;
  CaptureWriter writer([&](std::string_view bytes) { capture += bytes; });
  try {
    convert_dump({data, size}, elf, "firmware.elf", writer);
  } catch (const Error&) {
    return 0;
  }
  const test::Decoded decoded(capture);
  render_summary(decoded.profile, decoded.rows);
  return 0;
}
