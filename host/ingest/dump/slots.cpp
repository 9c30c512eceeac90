#include "host/ingest/dump/slots.hpp"

#include <fmt/core.h>

#include <bit>
#include <cstring>
#include <utility>

#include "host/base/text.hpp"
#include "host/ingest/dump/ring.hpp"
#include "host/ingest/dump/slot_times.hpp"
#include "host/ingest/dump/stream_log.hpp"

namespace opstamp::dump {
namespace {

constexpr uint32_t kSlotBytes = sizeof(opstamp_slot);

template <typename T>
std::optional<T> read_at(std::string_view bytes, uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, &bytes[offset], sizeof value);
  return value;
}

uint64_t offset_of(const opstamp_array& array, uint64_t index) {
  return array.offset + index * array.stride_bytes;
}
uint32_t stream_of(const opstamp_pool_page& page) { return page.state >> 16 & 0xFF; }
uint32_t kind_of(const opstamp_slot& slot) { return slot.word & OPSTAMP_KIND_MASK; }

struct Page {
  opstamp_pool_page header{};
  uint64_t offset = 0;
};

// What all of a buffer's streams share.
struct Pool {
  std::string_view bytes;
  opstamp_buffer header{};
  std::vector<Page> pages;  // those that are whole in the dump

  uint64_t first_slot(const Page& page) const { return page.offset + sizeof page.header; }
  uint64_t edge(const Page& page) const { return page.offset + header.pages.stride_bytes - kSlotBytes; }
  opstamp_slot slot(uint64_t offset) const {
    return read_at<opstamp_slot>(bytes, offset).value_or(opstamp_slot{});
  }
  uint16_t place_of(uint64_t offset) const { return header.address.low + offset; }

  // Where its cursor is, or was when it last recorded.
  std::optional<uint64_t> cursor_in(const opstamp_stream_state& state) const {
    const bool has_tp = header.cursor_is_in_tp != 0 && state.tp.address.low != 0;
    for (const opstamp_pointer& pointer : {has_tp ? state.tp : state.cursor, state.parked}) {
      const uint32_t offset = pointer.address.low - header.address.low;
      if (offset >= header.pages.offset && offset < offset_of(header.pages, header.pages.count))
        return offset;
    }
    return std::nullopt;
  }

  // As version 1 has it, but with only the check's top bits.
  uint32_t site_in(uint32_t word) const {
    word &= ~OPSTAMP_SLOT_FLAGS & ~OPSTAMP_KIND_MASK;
    return (word & ((1U << header.site_bits) - 1)) | word >> header.site_bits << (7 + header.site_bits);
  }
};

class StreamReader {
 public:
  StreamReader(const Pool& pool, const opstamp_stream_state& state, Buffer& buffer,
               std::vector<Finding>& findings)
      : pool_(pool), state_(state), log_(*buffer.log), where_(buffer.where), findings_(findings) {}

  void read(std::span<const opstamp_stream_state> all_states, std::span<const Window> windows) {
    read_summaries();
    read_pages();
    add_handlers_entries();
    time_markers(log_.records, pool_.header.clock_bits, windows);
    add_unwritten_totals();
    add_held_begins(all_states);
    log_.has_intruder = log_.has_intruder || state_.clashes != 0;
    if (state_.has_skipped != 0) log_.records.push_back({.type = LogRecord::kSkipped, .cycle = UINT64_MAX});
  }

 private:
  void report(FindingKind kind, std::string_view text) {
    findings_.push_back(finding_at(kind, where_, text));
  }

  void note_damage(FindingKind kind, std::string_view text) {
    if (!std::exchange(is_damaged_, true)) report(kind, text);
    log_.records.push_back({.type = LogRecord::kDamage, .index = log_.markers});
  }

  void read_summaries() {
    const opstamp_array& array = pool_.header.summaries;
    for (uint32_t i = 0; i < array.count; ++i) {
      const auto op = read_at<opstamp_op_summary>(pool_.bytes, offset_of(array, i));
      if (!op) break;
      if (op->serial == 0 || op->stream != log_.number) continue;
      const LoggedOp logged{op->op_id, value_of(op->begin_cycle), value_of(op->markers_before),
                            value_of(op->end_cycle), value_of(op->markers_after)};
      if (op->serial <= state_.ops && logged.begin_cycle <= logged.end_cycle &&
          logged.first_marker <= logged.end_marker) {
        log_.ops[op->serial] = logged;
      } else if (!std::exchange(is_damaged_, true)) {
        report(FindingKind::kCorruptData, "the summary of an earlier launch is damaged");
      }
    }
    if (state_.has_op != 0)
      log_.ops.try_emplace(
          state_.ops, LoggedOp{state_.op_id, value_of(state_.op_cycle), value_of(state_.op_markers_before)});
  }

  void read_pages() {
    std::map<uint32_t, const Page*> pages;
    for (const Page& page : pool_.pages) {
      if (stream_of(page.header) == log_.number) pages[page.header.sequence] = &page;
    }
    const std::optional<uint64_t> cursor = pool_.cursor_in(state_);
    log_.has_lost_pages = !pages.empty() && pages.begin()->first != 1;
    for (auto entry = pages.begin(); entry != pages.end();) {
      const Page& page = *entry->second;
      const bool is_last = ++entry == pages.end();
      const bool has_cursor = is_last && cursor && *cursor - page.offset < pool_.header.pages.stride_bytes;
      const uint32_t stamped = read_page(page, has_cursor ? *cursor : pool_.edge(page));
      if (is_last) {
        check_last_page(stamped, state_.stamped - page.header.stamped_before, has_cursor, cursor);
      } else if (entry->first != page.header.sequence + 1) {
        note_damage(FindingKind::kCorruptData,
                    fmt::format("page {} is damaged or missing", page.header.sequence + 1));
      } else {
        check_counts(stamped, page.header, entry->second->header);
      }
    }
    if (pages.empty() && cursor) check_last_page(0, 0, false, cursor);
  }

  void check_counts(uint32_t stamped, const opstamp_pool_page& page, const opstamp_pool_page& next) {
    if (pool_.header.cursor_is_in_tp == 0 && stamped != next.stamped_before - page.stamped_before)
      log_.has_intruder = true;
    if (log_.markers != value_of(next.markers_before) && !log_.has_intruder && state_.clashes == 0)
      note_damage(FindingKind::kCorruptData,
                  fmt::format("page {} does not hold the markers that were counted in it", page.sequence));
  }

  void check_last_page(uint32_t stamped, uint32_t counted, bool has_cursor, std::optional<uint64_t> cursor) {
    // The hart may have stood in the middle of taking a page, which then has no stream.
    const auto is_being_taken = [&](const Page& page) {
      return *cursor == pool_.first_slot(page) && stream_of(page.header) == OPSTAMP_NO_STREAM;
    };
    if (!has_cursor && (!cursor || std::ranges::none_of(pool_.pages, is_being_taken))) {
      log_.is_cut = true;
      return note_damage(
          pool_.pages.size() < pool_.header.pages.count ? FindingKind::kTruncated : FindingKind::kCorruptData,
          "its last page is damaged or missing");
    }
    // A marker counts itself after it has moved the cursor.
    if (pool_.header.cursor_is_in_tp == 0 && stamped - counted > 1) log_.has_intruder = true;
    const uint32_t offset = state_.cursor.address.low - pool_.header.address.low;
    if (pool_.header.cursor_is_in_tp == 0 || state_.tp.address.low != 0 || offset != cursor) return;
    log_.is_cut = true;
    note_damage(FindingKind::kTruncated,
                "the cursor was in tp, so the markers of the last page are missing; end the op or call "
                "opstamp_stopped_at() before the dump, or keep the cursor in memory");
  }

  // Returns how many of its markers count themselves.
  uint32_t read_page(const Page& page, uint64_t end) {
    log_.markers = value_of(page.header.markers_before);
    serial_ = page.header.ops_before;
    log_.records.push_back(
        {.type = LogRecord::kPage, .cycle = value_of(page.header.open_cycle), .index = log_.markers});
    uint32_t stamped = 0;
    for (uint64_t at = pool_.first_slot(page); at < end;) {
      const opstamp_slot first = pool_.slot(at);
      const uint32_t slots = slots_in(first);
      bool is_sound = slots != 0 && at + slots * kSlotBytes <= end &&
                      (first.word & ~(OPSTAMP_SLOT_OPEN | OPSTAMP_SLOT_STOP)) >> 24 == 0;
      for (uint32_t i = 1; i < slots; ++i)
        is_sound = is_sound && kind_of(pool_.slot(at + i * kSlotBytes)) == OPSTAMP_SLOT_MORE;
      if (!is_sound) {
        note_damage(FindingKind::kCorruptData,
                    fmt::format("in page {}, the word {:#010x} starts no record, and was skipped",
                                page.header.sequence, first.word));
      } else if (kind_of(first) == OPSTAMP_SLOT_CONTROL) {
        add_control(at, value_of(page.header.open_cycle));
      } else if (kind_of(first) != OPSTAMP_SLOT_HOLE) {
        add_marker(at);
        stamped += kind_of(first) == OPSTAMP_SLOT_BEGIN ? 0 : 1;
      }
      at += (is_sound ? slots : 1) * kSlotBytes;
    }
    return stamped;
  }

  // 0 if no record starts so.
  static uint32_t slots_in(const opstamp_slot& first) {
    if (kind_of(first) == OPSTAMP_SLOT_MORE) return 0;
    if (kind_of(first) != OPSTAMP_SLOT_CONTROL) return kind_of(first) == OPSTAMP_SLOT_DATA ? 3 : 1;
    const uint32_t word = first.word & ~OPSTAMP_SLOT_FLAGS;
    if (word == OPSTAMP_RECORD_TOTAL) return OPSTAMP_RECORD_TOTAL_SLOTS;
    return word >= OPSTAMP_RECORD_OP_BEGIN && word <= OPSTAMP_RECORD_SKIPPED ? 2 : 0;
  }

  uint64_t wide_at(uint64_t at) const {
    return uint64_t{pool_.slot(at + kSlotBytes).value} << 32 | pool_.slot(at).value;
  }

  void add_marker(uint64_t at) {
    const opstamp_slot slot = pool_.slot(at);
    LogRecord& record = log_.records.emplace_back(LogRecord{.type = LogRecord::kEvent,
                                                            .site = pool_.site_in(slot.word),
                                                            .cycle = slot.value,
                                                            .index = log_.markers++});
    switch (kind_of(slot)) {
      case OPSTAMP_SLOT_END:
        record = {.type = LogRecord::kEnd,
                  .place = static_cast<uint16_t>(slot.word),
                  .cycle = slot.value,
                  .index = record.index};
        break;
      case OPSTAMP_SLOT_BEGIN:
        record.type = LogRecord::kBegin;
        record.is_open = (slot.word & OPSTAMP_SLOT_OPEN) != 0;
        record.place = pool_.place_of(at);
        break;
      case OPSTAMP_SLOT_NAMED_END: record.type = LogRecord::kNamedEnd; break;
      case OPSTAMP_SLOT_DATA:
        record.type = LogRecord::kData;
        record.value = wide_at(at + kSlotBytes);
        break;
      default: break;
    }
  }

  void add_control(uint64_t at, uint64_t page_cycle) {
    const opstamp_slot first = pool_.slot(at);
    const opstamp_slot second = pool_.slot(at + kSlotBytes);
    // An op's end is timed before its record is given room, so it may be a little older than its page.
    constexpr int kSpareBits = 64 - OPSTAMP_RECORD_CLOCK_BITS;
    const uint64_t bits = uint64_t{second.word >> 3} << 32 | first.value;
    LogRecord record{
        .cycle = page_cycle + (static_cast<int64_t>((bits - page_cycle) << kSpareBits) >> kSpareBits),
        .value = second.value,
        .index = log_.markers};
    const auto more = [&](uint32_t index) { return at + (2 + index) * kSlotBytes; };
    switch (first.word & ~OPSTAMP_SLOT_FLAGS) {
      case OPSTAMP_RECORD_OP_BEGIN:
        record.type = LogRecord::kOpBegin;
        log_.ops.try_emplace(++serial_, LoggedOp{second.value, record.cycle, log_.markers});
        break;
      case OPSTAMP_RECORD_OP_END:
        record.type = LogRecord::kOpEnd;
        if (const auto op = log_.ops.find(serial_); op != log_.ops.end() && !op->second.end_cycle)
          std::tie(op->second.end_cycle, op->second.end_marker) = std::pair(record.cycle, log_.markers);
        break;
      case OPSTAMP_RECORD_TOTAL:
        record = {.type = LogRecord::kTotal,
                  .site = second.value,
                  .cycle = record.cycle,
                  .value = wide_at(more(1)),
                  .index = log_.markers++,
                  .sum = {pool_.slot(more(0)).value, pool_.slot(more(3)).value, pool_.slot(more(4)).value},
                  .sums_cycle = wide_at(more(5))};
        break;
      case OPSTAMP_RECORD_SWITCH: record.type = LogRecord::kSwitch; break;
      case OPSTAMP_RECORD_INTERRUPT: record.type = LogRecord::kLeave; break;
      case OPSTAMP_RECORD_SKIPPED: record.type = LogRecord::kSkipped; break;
      default: break;
    }
    log_.records.push_back(record);
  }

  // A handler's one record is at its end. Its start goes after the last record that is no later, ahead of its
  // markers.
  void add_handlers_entries() {
    if (pool_.header.level == 0) return;
    std::vector<LogRecord> records;
    size_t since = 0;
    const auto add_entry = [&](uint64_t cycle, Trust trust) {
      for (size_t i = since; i < records.size(); ++i) {
        if (records[i].type == LogRecord::kPage && records[i].cycle <= cycle &&
            (i == since || records[i].cycle < cycle))
          since = i + 1;
      }
      records.insert(records.begin() + static_cast<ptrdiff_t>(since),
                     {.type = LogRecord::kEnter, .trust = trust, .cycle = cycle});
    };
    for (const LogRecord& record : log_.records) {
      if (record.type == LogRecord::kLeave)
        add_entry(record.cycle - record.value,
                  record.value == UINT32_MAX ? Trust::kAmbiguous : Trust::kExact);
      records.push_back(record);
      if (record.type == LogRecord::kLeave) since = records.size();
    }
    const uint64_t entered = value_of(state_.handler_cycle);
    log_.is_in_handler = state_.is_in_handler != 0 &&
                         (since == 0 || records[since - 1].cycle - records[since - 1].value != entered);
    if (log_.is_in_handler) add_entry(entered, Trust::kExact);
    log_.records = std::move(records);
  }

  // Totals are written when an op ends, so the latest are still in their slots.
  void add_unwritten_totals() {
    const opstamp_array& sums = pool_.header.sums;
    const uint64_t sums_cycle = value_of(state_.sums_cycle);
    const uint64_t cycle = std::max(log_.last_cycle(), sums_cycle);
    const auto last_marker =
        std::ranges::find_if(log_.records.rbegin(), log_.records.rend(), &LogRecord::is_marker);
    const LogRecord last = last_marker == log_.records.rend() ? LogRecord{} : *last_marker;
    for (uint32_t i = 0; state_.sums_key != 0 && !log_.has_switches && i < sums.count; ++i) {
      const auto slot =
          read_at<std::array<uint32_t, 6>>(pool_.bytes, offset_of(sums, log_.number) + i * kSumBytes);
      if (!slot) return;
      const auto [low, high, count, least, most, site] = *slot;
      if (count == 0 ||
          (last.type == LogRecord::kTotal && last.site == site && last.sums_cycle == sums_cycle))
        continue;
      log_.records.push_back({.type = LogRecord::kTotal,
                              .site = site,
                              .cycle = cycle,
                              .value = value_of({low, high}),
                              .index = log_.markers++,
                              .sum = {count, least, most},
                              .sums_cycle = sums_cycle});
    }
  }

  // Those that the ring has gone around, and those that it is about to.
  void add_held_begins(std::span<const opstamp_stream_state> all_states) {
    std::map<uint64_t, LogRecord> held;
    const auto add = [&](uint64_t offset, uint32_t word, uint64_t cycle, bool is_open, bool is_ambiguous) {
      held[offset] = {LogRecord::kBegin,
                      is_ambiguous ? Trust::kAmbiguous : Trust::kExact,
                      is_open,
                      true,
                      pool_.place_of(offset),
                      pool_.site_in(word),
                      cycle};
    };
    const opstamp_buffer& header = pool_.header;
    for (uint32_t i = 0; i < header.held.count; ++i) {
      const opstamp_held entry =
          read_at<opstamp_held>(pool_.bytes, offset_of(header.held, i)).value_or(opstamp_held{});
      const uint64_t page = (uint64_t{entry.offset} - header.pages.offset) / header.pages.stride_bytes;
      // Any longer ago, and its zone's end has gone too.
      if (entry.stream != log_.number || page >= pool_.pages.size() ||
          static_cast<uint16_t>(pool_.pages[page].header.state - entry.uses) > 1)
        continue;
      const bool is_open = (pool_.slot(entry.offset).word & ~OPSTAMP_SLOT_STOP) ==
                           (OPSTAMP_SLOT_OPEN | i << 3 | OPSTAMP_SLOT_HOLE);
      add(entry.offset, entry.word, value_of(entry.cycle), is_open, (entry.word & OPSTAMP_SLOT_STOP) != 0);
    }
    const uint64_t mask = marker_clock_mask(header.clock_bits);
    for (const Page& page : pool_.pages) {
      const opstamp_pool_page& old = page.header;
      if (old.old_stream != log_.number || static_cast<uint16_t>(old.state) < 2) continue;
      for (uint64_t at = first_unwritten(page, all_states); at < pool_.edge(page); at += kSlotBytes) {
        const opstamp_slot slot = pool_.slot(at);
        const uint64_t age = (slot.value - old.old_open_cycle.low) & mask;
        if ((slot.word & OPSTAMP_SLOT_OPEN) != 0 && kind_of(slot) == OPSTAMP_SLOT_BEGIN &&
            age <= old.old_cycles)
          add(at, slot.word, value_of(old.old_open_cycle) + age, true, old.old_cycles >= mask);
      }
    }
    for (const auto& [offset, begin] : held) log_.records.insert(log_.records.begin(), begin);
  }

  // The page's edge, unless a stream is writing it or taking it.
  uint64_t first_unwritten(const Page& page, std::span<const opstamp_stream_state> all_states) const {
    const uint32_t owner = stream_of(page.header);
    if (owner >= all_states.size()) return pool_.first_slot(page);
    const uint64_t cursor = pool_.cursor_in(all_states[owner]).value_or(0);
    return cursor - page.offset < pool_.header.pages.stride_bytes ? cursor : pool_.edge(page);
  }

  const Pool& pool_;
  const opstamp_stream_state& state_;
  StreamLog& log_;
  RiscAddress where_;
  std::vector<Finding>& findings_;
  uint32_t serial_ = 0;
  bool is_damaged_ = false;
};

}  // namespace

uint64_t StreamLog::last_cycle() const {
  uint64_t last = 0;
  for (const LogRecord& record : records)
    last = std::max(last, record.cycle == UINT64_MAX ? 0 : record.cycle);
  for (const auto& [serial, op] : ops) last = std::max(last, op.end_cycle.value_or(op.begin_cycle));
  return last;
}

std::string read_pool_header(std::string_view bytes, opstamp_dump& common) {
  const std::optional<opstamp_buffer> header = read_at<opstamp_buffer>(bytes, 0);
  if (!header) return "is cut short";
  const uint64_t hz = value_of(header->clock_hz);
  const uint32_t page_bytes = header->pages.stride_bytes;
  const auto fits = [&](const opstamp_array& array, uint32_t most, size_t least_stride) {
    return array.count <= most && array.stride_bytes >= least_stride &&
           offset_of(array, array.count) <= header->bytes;
  };
  const bool is_sound =
      header->hart < OPSTAMP_DUMP_HARTS && header->level < OPSTAMP_DUMP_LEVELS && hz >= 1 &&
      hz <= kMaxClockMhz * uint64_t{1'000'000} && header->clock_bits >= 16 && header->clock_bits <= 64 &&
      header->site_bits >= 16 && header->site_bits <= 18 && header->streams.count >= 1 &&
      fits(header->streams, header->level == 0 ? OPSTAMP_BUFFER_TASKS + 1 : 1,
           sizeof(opstamp_stream_state)) &&
      header->sums.count <= OPSTAMP_DUMP_MAX_SUMS && fits(header->held, 256, sizeof(opstamp_held)) &&
      fits(header->summaries, UINT32_MAX, sizeof(opstamp_op_summary)) &&
      fits(header->pages, UINT32_MAX, OPSTAMP_BUFFER_MIN_PAGE_BYTES) && std::has_single_bit(page_bytes) &&
      page_bytes <= OPSTAMP_BUFFER_MAX_PAGE_BYTES;
  if (!is_sound) return "has a damaged header";
  common = {.version = header->version,
            .address = value_of(header->address),
            .code_address = value_of(header->code_address),
            .hart = header->hart,
            .level = header->level,
            .sums = header->sums.count,
            .stop_cause = header->stop_cause,
            .stop_value = header->stop_value,
            .stop_pc = value_of(header->stop_pc),
            .stop_cycle = value_of(header->stop_cycle),
            .unbuffered = value_of(header->unbuffered)};
  std::ranges::copy(header->levels, common.levels);
  return "";
}

std::vector<Buffer> read_pool(std::string_view bytes, const Buffer& whole, std::vector<Finding>& findings) {
  Pool pool{bytes, *read_at<opstamp_buffer>(bytes, 0)};
  const opstamp_buffer& header = pool.header;
  for (uint32_t i = 0; i < header.pages.count && offset_of(header.pages, i + 1) <= bytes.size(); ++i)
    pool.pages.push_back(
        {*read_at<opstamp_pool_page>(bytes, offset_of(header.pages, i)), offset_of(header.pages, i)});
  if (pool.pages.size() < header.pages.count) {
    findings.push_back(finding_at(FindingKind::kTruncated, whole.where,
                                  fmt::format("the dump ends inside this buffer, and lacks {}",
                                              counted(header.pages.count - pool.pages.size(), "page"))));
  }
  const auto is_damaged = [&](const Page& page) {
    const uint32_t owner = stream_of(page.header);
    return (page.header.state & OPSTAMP_SLOT_FLAGS) != OPSTAMP_SLOT_EDGE ||
           (owner >= header.streams.count && owner != OPSTAMP_NO_STREAM);
  };
  if (const auto damaged = std::ranges::count_if(pool.pages, is_damaged))
    findings.push_back(finding_at(FindingKind::kCorruptData, whole.where,
                                  counted(damaged, "page") + " had a damaged header"));
  std::vector<opstamp_stream_state> states;
  states.reserve(header.streams.count);
  for (uint32_t i = 0; i < header.streams.count; ++i)
    states.push_back(
        read_at<opstamp_stream_state>(bytes, offset_of(header.streams, i)).value_or(opstamp_stream_state{}));
  std::vector<Buffer> streams;
  for (uint32_t number = 0; number < states.size(); ++number) {
    Buffer& buffer = streams.emplace_back(whole);
    const opstamp_stream_state& state = states[number];
    const bool has_switches = number > 0 && number + 1 == states.size();
    if (number > 0 && !has_switches) buffer.where.risc = risc_of_task(number);
    if (has_switches || number != header.stop_task) buffer.header.stop_cycle = 0;
    if (number > 0) buffer.header.unbuffered = 0;
    // The third of the scratch slots, which follow the state.
    const uint16_t scratch = pool.place_of(offset_of(header.streams, number) + sizeof state + 2 * kSlotBytes);
    buffer.log = std::make_shared<StreamLog>(StreamLog{.header = header,
                                                       .number = number,
                                                       .has_switches = has_switches,
                                                       .name = name_in(state.name),
                                                       .begun_ops = state.ops,
                                                       .strays = value_of(state.strays),
                                                       .scratch_place = scratch});
  }
  const StreamLog& last = *streams.back().log;
  StreamReader(pool, states.back(), streams.back(), findings).read(states, {});
  for (uint32_t task = 0; task + 1 < states.size(); ++task)
    StreamReader(pool, states[task], streams[task], findings).read(states, windows_of(task, last.records));
  return streams;
}

}  // namespace opstamp::dump
