// Takes one track's listed pages, which a capture of version 2 has.
#pragma once

#include <functional>

#include "host/capture/capture.hpp"
#include "host/capture/listed_page.hpp"
#include "host/ingest/pages/run_reader.hpp"
#include "host/ingest/pages/symbols.hpp"

namespace opstamp {

class ListedReader {
 public:
  ListedReader(const RiscAddress& where, const PageContext& context, Symbols& symbols,
               std::function<void(RiscRun)> on_run)
      : where_(where), context_(context), symbols_(symbols), on_run_(std::move(on_run)) {}

  void add(const PageBatchView& batch);
  // Ends a run whose last page is missing.
  void finish(std::optional<uint64_t> halt_cycle = std::nullopt);

 private:
  void enter(const opstamp_page& header);
  void add(const Listed& entry);
  void add_turn(const Listed& entry);

  RiscAddress where_;
  const PageContext& context_;
  Symbols& symbols_;
  std::function<void(RiscRun)> on_run_;
  std::optional<RunReader> run_;
  uint32_t next_sequence_ = 0;
  SumStats passes_;
};

}  // namespace opstamp
