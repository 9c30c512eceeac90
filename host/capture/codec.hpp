// Records to chunk payloads, and back.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "host/base/code_records.hpp"
#include "host/base/findings.hpp"
#include "host/base/steps.hpp"

namespace opstamp {

// A chunk's kind is its record's place in this list, from 1. The list is released, and cannot grow.
using Record = std::variant<RunInfo, Image, Launch, Signpost, PageBatch, WitnessBatch, LaunchEnd, RunEnd,
                            HostOp, ResultCheck, SyncPoint, GraphEvent, Finding>;

// Their kinds follow on. Add new ones at the end.
using HartRecord = std::variant<FrameBatch, HartImage, CodeTable, CodeRun, StepBatch>;

// A PageBatch whose pages are still where they were read, at any alignment.
struct PageBatchView {
  RiscAddress where;
  uint32_t depth = 0;
  std::vector<uint64_t> open_zones;
  std::vector<std::string_view> pages;
  std::shared_ptr<const void> owner;  // of the pages
};

// The most entries of any list in one record, but for lists of numbers.
inline constexpr size_t kMaxListEntries = 1 << 17;

inline uint32_t kind_of(const Record& record) { return record.index() + 1; }

inline uint32_t kind_of_hart_record(const HartRecord& record) {
  return std::variant_size_v<Record> + record.index() + 1;
}

std::string encode(const Record& record);
std::string encode_hart_record(const HartRecord& record);

// Returns nothing for a kind that this version does not know. Throws Error if the payload is malformed
// or passes a limit.
std::optional<Record> decode_record(uint32_t kind, std::string_view payload);
std::optional<HartRecord> decode_hart_record(uint32_t kind, std::string_view payload);
// Likewise, but it returns nothing unless the kind is that of a PageBatch.
std::optional<PageBatchView> decode_pages(uint32_t kind, std::string_view payload);

}  // namespace opstamp
