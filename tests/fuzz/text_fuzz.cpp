// The readers of what people type: workloads, Intel HEX files and --inject.
#include <opstamp/host.hpp>

#include "tests/fuzz/refusal.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view text(data, size);
  parse_or_refuse([&] { opstamp::Workload::parse(text, "w.toml"); });
  parse_or_refuse([&] { opstamp::parse_intel_hex(text, OPSTAMP_L1_BASE, OPSTAMP_FIRMWARE_BYTES); });
  parse_or_refuse([&] { opstamp::parse_injection(text); });
  return 0;
}
