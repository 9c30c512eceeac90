// The capture reader, the decoder and what follows them. Mutations rarely keep a checksum, so each input
// is also decoded with its checksums put right.
#include <cstdlib>
#include <cstring>

#include "host/compat/zones/totals.hpp"
#include "host/ingest/pages/capture_reader.hpp"
#include "host/query/hotspots/hotspots.hpp"
#include "host/render/explain/explain_output.hpp"
#include "tests/support/decoded.hpp"
#include "tests/support/transcript.hpp"

namespace opstamp::test {
namespace {

std::string resealed(std::string_view bytes) {
  std::string capture;
  append_capture_header(capture);
  bytes.remove_prefix(std::min(bytes.size(), kCaptureHeaderBytes));
  for (uint32_t index = 0; bytes.size() >= kChunkHeaderBytes; ++index) {
    std::array<uint32_t, 4> header{};
    std::memcpy(header.data(), bytes.data(), sizeof header);
    const std::string_view payload = bytes.substr(kChunkHeaderBytes, header[3]);
    append_chunk(capture, header[1], index, payload);
    bytes.remove_prefix(kChunkHeaderBytes + payload.size());
  }
  return capture;
}

void explain_all(std::string_view capture) {
  Store store({});
  CaptureReader reader(source_of(capture), "capture");
  read_capture(reader, "capture", store, {});
  if (store.ops.code) hotspots::select(store.profile, store.ops, {});
  if (!store.ops.waits) return;
  store.ops.waits->info = store.profile.run;
  const std::vector<size_t> rows = explain::longest_ops(store.ops, SIZE_MAX);
  explain::write_json(store, rows, {.changes = {explain::WhatIf::parse("buffer:0=3")}},
                      [](std::string_view /*text*/) {});
}

void decode_all(std::string_view capture) {
  try {
    const Decoded decoded(capture);
    render_summary(decoded.profile, decoded.rows);
    Profile profile;
    ZoneTotals totals([](const auto&...) {});
    CaptureReader reader(source_of(capture), "capture");
    decode(reader, "capture", {&totals}, profile);
    if (!DecodeTranscript::is_the_same_every_way(capture)) std::abort();
    explain_all(capture);
  } catch (const Error&) {
    // Refusal is an answer.
  }
}

}  // namespace
}  // namespace opstamp::test

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  opstamp::test::decode_all({data, size});
  opstamp::test::decode_all(opstamp::test::resealed({data, size}));
  return 0;
}
