// The readers of tt-metal's files.
#include "host/ingest/csv/ops_reader.hpp"
#include "host/ingest/expect/expected_ops.hpp"
#include "host/ingest/log/log_reader.hpp"
#include "tests/fuzz/refusal.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace opstamp;
  const std::string_view text(data, size);
  Profile profile;
  parse_host_log(text, "log", profile.findings);
  parse_or_refuse([&] {
    TableReader table(source_of(text), "log", kDeviceLogKeyColumns);
    Store store({.keeps_runs = true});
    // Half of the inputs go through the temporary file.
    read_device_log(table, store, {.held_rows = size % 2 == 0 ? 16U : 4096U});
    store.runs().replay(
        [](const RiscRun&, MarkerCursor& cursor, uint64_t count) {
          if (!cursor.advance(count, [](const auto&...) {})) std::abort();
        },
        [](const RiscRun&) {});
  });
  parse_or_refuse([&] {
    TableReader table(source_of(text), "ops", std::array{kOpsKeyColumn});
    if (!table.header().empty()) read_ops_csv(table, profile.findings);
  });
  return 0;
}
