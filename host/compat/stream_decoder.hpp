// One RISC's pages, in the order that they were drained, to its runs.
#pragma once

#include <functional>
#include <optional>

#include "host/compat/run_builder.hpp"
#include "host/ingest/pages/page_parser.hpp"

namespace opstamp {

class StreamDecoder {
 public:
  using RunHandler = std::function<void(RiscRun)>;

  StreamDecoder(const RiscAddress& where, RunContext& context, Symbols& symbols, RunHandler on_run);
  StreamDecoder(StreamDecoder&&) noexcept;
  ~StreamDecoder();

  void add(const PageBatch& batch);

  // Part of the capture is gone, and may have held pages of this RISC.
  void expect_missing_pages();

  // Ends the run in progress, if there is one.
  void finish(std::optional<uint64_t> halt_cycle = std::nullopt);
  bool is_in(uint32_t serial) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace opstamp
