// One RISC's pages, in the order that they were drained, to its runs.
#pragma once

#include <functional>
#include <optional>

#include "host/ingest/pages/page_parser.hpp"
#include "host/ingest/pages/plain_pages.hpp"
#include "host/ingest/pages/run_reader.hpp"

namespace opstamp {

class TrackReader {
 public:
  using RunHandler = std::function<void(RiscRun)>;

  TrackReader(const RiscAddress& where, const PageContext& context, Symbols& symbols, RunHandler on_run)
      : where_(where), context_(context), symbols_(symbols), on_run_(std::move(on_run)) {}

  // `plain` has whichever of the batch's pages were paired beforehand.
  void add(const PageBatchView& batch, std::span<PlainStretch> plain = {});

  // Part of the capture is gone, and may have held pages of this RISC.
  void expect_missing_pages() { pages_may_be_missing_ = true; }

  // Ends the run in progress, if there is one.
  void finish(std::optional<uint64_t> halt_cycle = std::nullopt);
  // Nothing between runs.
  std::optional<TrackNow> now() const { return run_ ? std::optional(run_->now()) : std::nullopt; }
  bool is_in(uint32_t serial) const { return run_ && run_->origin().serial == serial; }

 private:
  size_t add_pages(const PageBatchView& batch, size_t first, PlainStretch* plain);
  bool continues_run(const opstamp_page& header) const;
  std::optional<std::string_view> header_fault(const std::optional<opstamp_page>& header) const;
  void skip_page(size_t bytes, std::string_view fault);
  void enter(const opstamp_page& header, const PageBatchView* first_of);
  void add_records(const opstamp_page& header, std::string_view page);
  void add_gap(std::string_view page);
  void report_times(const opstamp_page& header);

  RiscAddress where_;
  const PageContext& context_;
  Symbols& symbols_;
  RunHandler on_run_;
  std::optional<RunReader> run_;
  std::optional<opstamp_page> previous_;  // absent at the start, and after a page that was skipped
  uint32_t next_sequence_ = 1;
  bool pages_may_be_missing_ = false;
  bool is_skipping_ = false;
  ParsedPage parsed_;
};

}  // namespace opstamp
