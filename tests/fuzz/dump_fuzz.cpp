// The readers of raw dumps and of streams, and the decoding of the capture that they make.
// OPSTAMP_FUZZ_ELF names the firmware that the seeds came from.
#include "tests/fuzz/fuzzed_elf.hpp"
#include "tests/support/decoded.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace opstamp;
  static const ElfFile elf = ElfFile::read(fuzzed_elf());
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
