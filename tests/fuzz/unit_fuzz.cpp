// The drain of the stamp unit's ring, against a device whose memory holds anything at all.
#include <fuzzer/FuzzedDataProvider.h>
#include <opstamp/unit_format.h>

#include <cstdlib>

#include "host/capture/page_batcher.hpp"
#include "host/record/runtime/unit_reader.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using opstamp::RingReader;
  FuzzedDataProvider input(data, size);
  const opstamp::RingShape shape{0, OPSTAMP_MIN_PAGE_BYTES, input.ConsumeIntegralInRange<uint32_t>(2, 4),
                                 static_cast<opstamp::OnFull>(input.ConsumeIntegralInRange(0, 2))};
  opstamp::UnitReader reader(shape);
  opstamp::PageBatcher batcher({});
  const auto state = [&] {
    return opstamp_ring{input.ConsumeBool()
                            ? input.ConsumeIntegral<uint32_t>()
                            : (reader.tail() & OPSTAMP_UNIT_PLACE_MASK) + input.ConsumeIntegral<uint8_t>()};
  };
  while (input.remaining_bytes() > 0) {
    const auto when = static_cast<RingReader::When>(input.ConsumeIntegralInRange(0, 2));
    const opstamp_ring before = state();
    for (const RingReader::Read& read : reader.plan(before, when)) {
      if (read.address + read.into.size() > shape.pages * shape.page_bytes + sizeof(opstamp_unit_table))
        std::abort();
      input.ConsumeData(read.into.data(), read.into.size());
    }
    std::optional<RingReader::Halt> halt;
    if (when == RingReader::When::kHalted) halt = {0, input.ConsumeIntegral<uint64_t>()};
    for (opstamp::PageWords& page : reader.collect(input.ConsumeBool() ? state() : before, halt)) {
      if (page.size() * sizeof(uint32_t) > OPSTAMP_MAX_PAGE_BYTES) std::abort();
      batcher.add(std::move(page));
    }
  }
  return 0;
}
