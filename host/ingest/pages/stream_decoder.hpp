// One RISC's pages, in the order that they were drained, to its runs.
#pragma once

#include <functional>
#include <optional>

#include "host/ingest/pages/page_parser.hpp"
#include "host/ingest/pages/run_builder.hpp"

namespace opstamp {

class StreamDecoder {
 public:
  using RunHandler = std::function<void(RiscRun)>;

  StreamDecoder(const RiscAddress& where, RunContext& context, Symbols& symbols, RunHandler on_run)
      : where_(where), context_(context), symbols_(symbols), on_run_(std::move(on_run)) {}

  void add(const PageBatch& batch);

  // Part of the capture is gone, and may have held pages of this RISC.
  void expect_missing_pages() { pages_may_be_missing_ = true; }

  // Ends the run in progress, if there is one.
  void finish(std::optional<uint64_t> halt_cycle = std::nullopt);
  bool is_in(uint32_t serial) const { return run_ && run_->origin().serial == serial; }

 private:
  void add_page(const PageWords& words, const PageBatch* first_of);
  bool continues_run(const opstamp_page& header) const;
  std::optional<std::string_view> header_fault(const std::optional<opstamp_page>& header) const;
  void skip_page(const PageWords& words, std::string_view fault);
  void enter(const opstamp_page& header, const PageBatch* first_of);
  void add_records(const opstamp_page& header, const PageWords& words);
  void add_gap(const PageWords& words);
  void report_times(const opstamp_page& header);

  RiscAddress where_;
  RunContext& context_;
  Symbols& symbols_;
  RunHandler on_run_;
  std::optional<RunBuilder> run_;
  std::optional<opstamp_page> previous_;  // absent at the start, and after a page that was skipped
  uint32_t next_sequence_ = 1;
  bool pages_may_be_missing_ = false;
  bool is_skipping_ = false;
  ParsedPage parsed_;
};

}  // namespace opstamp
