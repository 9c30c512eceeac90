// The readers of instruction logs, and the decoding of the capture that they make.
// OPSTAMP_FUZZ_ELF names the program that the seeds are of.
#include "host/base/files.hpp"
#include "host/ingest/instructions/instruction_log.hpp"
#include "tests/fuzz/fuzzed_elf.hpp"
#include "tests/support/decoded.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace opstamp;
  static const FirmwareFiles firmware(std::array{fuzzed_elf()});
  static const TemporaryFolder folder;
  const RawInput log{folder / "trace.log", "trace.log"};
  write_file(log.file, {data, size});
  try {
    is_instruction_log(log.file, firmware);
    convert_logs({&log, 1}, firmware, folder / "capture", {});
  } catch (const Error&) {
    return 0;
  }
  const test::Decoded decoded(read_file(folder / "capture", UINT32_MAX));
  render_summary(decoded.profile, decoded.rows);
  return 0;
}
