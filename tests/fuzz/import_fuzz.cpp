// The readers of tt-metal's files.
#include "host/ingest/csv/ops_reader.hpp"
#include "host/ingest/log/device_log.hpp"
#include "host/ingest/ops/ops_sink.hpp"
#include "tests/fuzz/refusal.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace opstamp;
  const std::string_view text(data, size);
  Profile profile;
  parse_host_log(text, "log", profile.findings);
  parse_or_refuse([&] {
    TableReader table(source_of(text), "log", kDeviceLogKeyColumns);
    Ops rows;
    OpsSink ops(rows, nullptr);
    // Half of the inputs go through the temporary file.
    import_device_log(table, ops, profile, size % 2 == 0 ? 16 : 4096);
    ops.finish(profile);
  });
  parse_or_refuse([&] {
    TableReader table(source_of(text), "ops", std::array{kOpsKeyColumn});
    if (!table.header().empty()) read_ops_csv(table, profile.findings);
  });
  return 0;
}
