#include "host/ingest/pages/track_reader.hpp"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "host/base/text.hpp"

namespace opstamp {
namespace {

bool has(const opstamp_page& header, uint32_t flag) { return (header.extent & flag) != 0; }

bool keeps_end(const opstamp_gap& gap, uint32_t number) {
  return gap.ends - number <= OPSTAMP_GAP_DEPTH && (gap.flags & OPSTAMP_GAP_LACKS_HALVES) == 0;
}

bool keeps_begin(const opstamp_gap& gap, uint32_t number) {
  return number < OPSTAMP_GAP_DEPTH &&
         ((gap.flags & OPSTAMP_GAP_LACKS_HALVES) == 0 || gap.begin_sites[number] != 0);
}

// Whether a gap's figures could be true. If not, something wrote over it or over a page that it holds.
bool is_sound(const opstamp_gap& gap, ImageSymbols& symbols) {
  if ((gap.flags & OPSTAMP_GAP_CORRUPT) != 0 || gap.ends > RunReader::kMaxDepth ||
      gap.begins > RunReader::kMaxDepth)
    return false;
  uint64_t halves = (gap.flags & OPSTAMP_GAP_LACKS_HALVES) != 0 ? 0 : gap.ends + gap.begins;
  for (uint32_t i = 0; (gap.flags & OPSTAMP_GAP_LACKS_HALVES) != 0 && i < gap.begins; ++i)
    halves += keeps_begin(gap, i) ? 1 : 0;
  if (gap.markers < halves || gap.markers > gap.record_bytes / 4) return false;
  if (gap.record_bytes > uint64_t{gap.pages} * OPSTAMP_MAX_PAGE_BYTES) return false;
  uint64_t latest = gap.page.open_cycle;
  const auto follows = [&](uint64_t cycle) { return cycle >= std::exchange(latest, cycle); };
  for (uint32_t i = 0; i < gap.ends; ++i) {
    if (keeps_end(gap, i) && !follows(gap.end_cycles[i % OPSTAMP_GAP_DEPTH])) return false;
  }
  for (uint32_t i = 0; i < gap.begins; ++i) {
    if (keeps_begin(gap, i) && (!follows(gap.begin_cycles[i]) || !symbols.find(gap.begin_sites[i])))
      return false;
  }
  return follows(gap.page.close_cycle);
}

// Feeds the run the halves of zones that a gap kept, and counts the rest as lost.
void replay(const opstamp_gap& gap, ImageSymbols& symbols, RunReader& run) {
  const Trust trust = (gap.flags & OPSTAMP_GAP_AMBIGUOUS) != 0 ? Trust::kAmbiguous : Trust::kExact;
  if (trust != Trust::kExact && gap.ends + gap.begins > 0) {
    run.report(FindingKind::kAmbiguousTime,
               "discarded pages hold a silence longer than a marker's 31 bits of clock");
  }
  uint64_t lost = gap.markers;
  run.lose(0);
  for (uint32_t i = 0; i < gap.ends; ++i) {
    if (!keeps_end(gap, i)) {
      run.end_lost();
    } else if (run.end({.cycle = gap.end_cycles[i % OPSTAMP_GAP_DEPTH], .trust = trust}, true)) {
      --lost;
    }
  }
  for (uint32_t i = 0; i < gap.begins; ++i) {
    if (!keeps_begin(gap, i)) {
      run.begin_lost();
      continue;
    }
    run.begin({gap.begin_cycles[i], 0, *symbols.find(gap.begin_sites[i]), MarkerType::kZoneStart, trust},
              begin_position(gap.page.sequence, i));
    --lost;
  }
  run.lose(lost);
  run.add_record_bytes(gap.record_bytes);
}

}  // namespace

void TrackReader::add(const PageBatchView& batch, std::span<PlainStretch> plain) {
  for (size_t next = 0; next < batch.pages.size();) {
    while (!plain.empty() && plain.front().first_page < next) plain = plain.subspan(1);
    next +=
        add_pages(batch, next, !plain.empty() && plain.front().first_page == next ? plain.data() : nullptr);
  }
  if (run_) run_->flush();
}

void TrackReader::finish(std::optional<uint64_t> halt_cycle) {
  if (!run_) return;
  RiscRun run = run_->finish(halt_cycle);
  run_.reset();
  on_run_(std::move(run));
}

bool TrackReader::continues_run(const opstamp_page& header) const {
  return run_ && !has(header, OPSTAMP_PAGE_FIRST) && header.serial == run_->origin().serial;
}

std::optional<std::string_view> TrackReader::header_fault(const std::optional<opstamp_page>& header) const {
  if (!header) return "has no valid header";
  const bool is_next = header->sequence == next_sequence_;
  if (is_skipping_ || (pages_may_be_missing_ && !is_next)) return std::nullopt;
  if (!is_next) return "is out of sequence";
  if (has(*header, OPSTAMP_PAGE_FIRST)) return std::nullopt;
  const bool agrees = continues_run(*header) && previous_ && header->op_id == previous_->op_id &&
                      header->image == previous_->image;
  return agrees ? std::nullopt : std::optional("names another launch than the page before");
}

void TrackReader::skip_page(size_t bytes, std::string_view fault) {
  const std::string text =
      bytes == 0
          ? "the marker ring, its state or its cursor (tp) was overwritten, so an unknown number of markers "
            "was "
            "skipped"
          : fmt::format("page {} {}, so its {} were skipped; did the kernel write over its profiler buffer?",
                        next_sequence_, fault, counted(bytes, "byte"));
  if (run_) {
    run_->report(FindingKind::kCorruptData, text);
    run_->forget_open_zones();
  } else if (!is_skipping_) {
    context_.findings.add(finding_at(FindingKind::kCorruptData, where_, text));
  }
  ++next_sequence_;
  previous_.reset();
  is_skipping_ = true;
}

// Finds the page's run, and accounts for the time or the damage since the page before.
void TrackReader::enter(const opstamp_page& header, const PageBatchView* first_of) {
  const bool follows = previous_ && header.sequence == next_sequence_;
  const bool continues = continues_run(header);
  if (!continues) {
    if (run_ && follows) run_->report(FindingKind::kCorruptData, "the launch has no last page");
    finish();
    run_.emplace(context_, Origin{where_, OpId{header.op_id}, header.serial, header.trace_id, header.replay});
  }
  if (previous_ && header.open_cycle < previous_->close_cycle) {
    run_->distrust_clock();
    run_->report(FindingKind::kClockAnomaly, fmt::format("the clock went back from cycle {} to {}",
                                                         previous_->close_cycle, header.open_cycle));
  }
  if (has(header, OPSTAMP_PAGE_FIRST)) {
    run_->begin_firmware(header.open_cycle);
  } else if (follows && continues) {
    run_->turn_page(previous_->close_cycle, header.open_cycle, has(header, OPSTAMP_PAGE_STALLED));
  } else if (is_skipping_ || first_of == nullptr) {
    run_->report(FindingKind::kCorruptData,
                 fmt::format("pages before page {} were skipped", header.sequence));
    run_->forget_open_zones();
  } else {
    run_->report(FindingKind::kCorruptData,
                 fmt::format("pages {} to {} were in the damaged part of the capture", next_sequence_,
                             header.sequence - 1));
    run_->resume(first_of->depth, first_of->open_zones);
  }
  if (symbols_.of(header.image).are_lost()) {
    run_->report(FindingKind::kSymbolsMismatch,
                 fmt::format("the capture has no symbols for image {}, so its sites are named by address",
                             header.image));
  }
}

// Adds one page, or the stretch that starts with it. Returns how many that is.
size_t TrackReader::add_pages(const PageBatchView& batch, size_t first, PlainStretch* plain) {
  const std::string_view page = batch.pages[first];
  const std::optional<opstamp_page> header = parse_header(page);
  if (const auto fault = header_fault(header)) {
    skip_page(page.size(), *fault);
    return 1;
  }
  enter(*header, first == 0 ? &batch : nullptr);
  is_skipping_ = pages_may_be_missing_ = false;
  const bool is_plain = plain != nullptr && run_->add(plain->rows);
  previous_ = is_plain ? plain->last : header;
  next_sequence_ = previous_->sequence + 1;
  if (is_plain) {
    run_->add_record_bytes(plain->record_bytes);
    return plain->pages;
  }
  if (has(*header, OPSTAMP_PAGE_GAP)) {
    add_gap(page);
  } else {
    add_records(*header, page);
  }
  if (has(*header, OPSTAMP_PAGE_LAST)) {
    run_->end_firmware(header->close_cycle);
    finish();
  }
  return 1;
}

void TrackReader::add_records(const opstamp_page& header, std::string_view page) {
  run_->add_record_bytes(page.size() - sizeof header);
  std::array<uint32_t, OPSTAMP_MAX_PAGE_BYTES / sizeof(uint32_t)> words;
  std::memcpy(words.data(), page.data(), page.size());
  parse_page(header, std::span(words).first(page.size() / sizeof(uint32_t)), symbols_.of(header.image),
             parsed_, context_.is_from_dump());
  for (const PageRecord& record : parsed_.records) {
    switch (record.type) {
      case PageRecord::Type::kBegin:
        run_->begin(record.marker, begin_position(header.sequence, record.index));
        break;
      case PageRecord::Type::kEnd: run_->end(record.marker); break;
      case PageRecord::Type::kPoint: run_->point(record.marker); break;
      case PageRecord::Type::kKernelBegin: run_->begin_kernel(record.marker.cycle); break;
      case PageRecord::Type::kKernelEnd: run_->end_kernel(record.marker.cycle); break;
      case PageRecord::Type::kClock: break;
    }
  }
  report_times(header);
  if (parsed_.corruption) {
    run_->report(FindingKind::kCorruptData,
                 fmt::format("in page {}, {}; did the kernel write over its profiler buffer?",
                             header.sequence, *parsed_.corruption));
    run_->forget_open_zones();
  }
}

void TrackReader::report_times(const opstamp_page& header) {
  const auto span = [&] { return fmt::format("cycles {} and {}", header.open_cycle, header.close_cycle); };
  if (parsed_.clock_moved) {
    run_->distrust_clock();
    run_->report(
        FindingKind::kClockAnomaly,
        fmt::format("times run backwards between {}; the RISC is left out of the op's spans", span()));
  } else if (parsed_.anomalous_markers > 0) {
    run_->report(
        FindingKind::kClockAnomaly,
        fmt::format("a marker between {} has a time that does not belong there, as a stale one would; "
                    "its row is flagged",
                    span()));
  }
  if (parsed_.ambiguous_markers > 0) {
    run_->report(
        FindingKind::kAmbiguousTime,
        fmt::format("{} between {} may be early by multiples of 2^31 cycles; call opstamp_mark_clock() "
                    "on both sides of a long silence",
                    counted(parsed_.ambiguous_markers, "marker"), span()));
  }
}

void TrackReader::add_gap(std::string_view page) {
  opstamp_gap gap;
  std::memcpy(&gap, page.data(), sizeof gap);
  next_sequence_ = gap.page.sequence + gap.pages;
  ImageSymbols& symbols = symbols_.of(gap.page.image);
  const auto is_within = [&](uint64_t cycle) {
    return cycle >= gap.page.open_cycle && cycle <= gap.page.close_cycle;
  };
  if ((gap.flags & OPSTAMP_GAP_KERNEL_BEGIN) != 0 && is_within(gap.kernel_begin_cycle)) {
    run_->begin_kernel(gap.kernel_begin_cycle);
  }
  if (is_sound(gap, symbols)) {
    replay(gap, symbols, *run_);
  } else {
    run_->report(
        FindingKind::kCorruptData,
        fmt::format("the pages discarded from page {} on cannot be accounted for; did the kernel write "
                    "over its profiler buffer?",
                    gap.page.sequence));
    run_->forget_open_zones();
  }
  if ((gap.flags & OPSTAMP_GAP_KERNEL_END) != 0 && is_within(gap.kernel_end_cycle)) {
    run_->end_kernel(gap.kernel_end_cycle);
    // Sum totals may have gone with the same pages.
    run_->lose(0);
  }
}

}  // namespace opstamp
