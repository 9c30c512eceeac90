// The drain, against a device whose memory holds anything at all.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdlib>

#include "host/capture/page_batcher.hpp"
#include "host/record/runtime/ring_reader.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using opstamp::RingReader;
  FuzzedDataProvider input(data, size);
  const opstamp::RingShape shape{0, OPSTAMP_MIN_PAGE_BYTES, input.ConsumeIntegralInRange<uint32_t>(2, 5),
                                 static_cast<opstamp::OnFull>(input.ConsumeIntegralInRange(0, 2))};
  RingReader reader(shape);
  opstamp::PageBatcher batcher({});
  const auto near_tail = [&] {
    return input.ConsumeBool() ? reader.tail() + input.ConsumeIntegral<int8_t>()
                               : input.ConsumeIntegral<uint32_t>();
  };
  const auto state = [&] {
    return opstamp_ring{near_tail(), near_tail(), input.ConsumeIntegralInRange<uint32_t>(0, 3)};
  };
  while (input.remaining_bytes() > 0) {
    const auto when = static_cast<RingReader::When>(input.ConsumeIntegralInRange(0, 2));
    for (const RingReader::Read& read : reader.plan(state(), when)) {
      if (read.address + read.into.size() > shape.pages * shape.page_bytes + OPSTAMP_GAP_AREA_BYTES)
        std::abort();
      input.ConsumeData(read.into.data(),
                        std::min<size_t>(read.into.size(), input.ConsumeIntegral<uint8_t>()));
    }
    std::optional<RingReader::Halt> halt;
    if (when == RingReader::When::kHalted) halt = {input.ConsumeIntegral<uint16_t>(), 0};
    for (opstamp::PageWords& page : reader.collect(state(), halt)) batcher.add(std::move(page));
  }
  return 0;
}
