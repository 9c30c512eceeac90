// The capture reader, the decoder and what follows them. Mutations rarely keep a checksum, so each input
// is also decoded with its checksums put right.
#include <cstdlib>
#include <cstring>

#include "host/compat/zones/totals.hpp"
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

void decode_all(std::string_view capture) {
  try {
    const Decoded decoded(capture);
    render_summary(decoded.profile, decoded.rows);
    Profile profile;
    ZoneTotals totals([](const auto&...) {});
    CaptureReader reader(source_of(capture), "capture");
    decode(reader, "capture", {&totals}, profile);
    if (!DecodeTranscript::is_the_same_every_way(capture)) std::abort();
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
