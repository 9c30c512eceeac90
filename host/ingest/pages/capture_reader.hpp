// Reads a capture into the store, in one pass.
#pragma once

#include <functional>

#include "host/capture/capture.hpp"
#include "host/store/store.hpp"

namespace opstamp {

class ExpectedLaunches;
struct LiveView;

struct CaptureOptions {
  bool checks_ids = true;                // against the capture's own list of launches
  ExpectedLaunches* expected = nullptr;  // a list to check them against as well, and to take names from
  bool audits = true;                    // if the capture has a witness's markers
  // These three change no result.
  bool uses_plain_pages = true;
  bool uses_avx2 = true;  // if the processor has it
  bool uses_second_thread = true;
  // Sees each record but the pages, with the place among ops that a signpost or a host op takes.
  std::function<void(const Record&, uint64_t order)> on_record;
  LiveView* live = nullptr;  // it sees no zone of a plain page
};

// Throws Error, naming `name`, only if nothing can be read.
void read_capture(CaptureReader& capture, const std::string& name, Store& store,
                  const CaptureOptions& options = {});

}  // namespace opstamp
