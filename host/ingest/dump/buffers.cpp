#include "host/ingest/dump/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "host/base/text.hpp"
#include "host/capture/frames/frame.hpp"
#include "host/ingest/dump/ring.hpp"
#include "host/ingest/harts/hart_findings.hpp"

namespace opstamp::dump {
namespace {

constexpr std::array<uint32_t, 3> kMagic{OPSTAMP_DUMP_MAGIC_0, OPSTAMP_DUMP_MAGIC_1, OPSTAMP_DUMP_MAGIC_2};
constexpr size_t kMagicOffset = offsetof(opstamp_dump, magic);

size_t find_magic(std::string_view bytes, size_t from) {
  return bytes.find({reinterpret_cast<const char*>(kMagic.data()), sizeof kMagic}, from);
}

// Returns what is wrong with it, or nothing.
std::string fault_in(const opstamp_dump& header) {
  if (header.version != OPSTAMP_FORMAT_VERSION) return fault_in_version(header.version, true);
  const bool is_sound =
      header.hart < OPSTAMP_DUMP_HARTS && header.level < OPSTAMP_DUMP_LEVELS && header.clock_mhz >= 1 &&
      header.clock_mhz <= kMaxClockMhz && header.state <= OPSTAMP_DUMP_ENDING && header.ring.gap <= 2 &&
      header.sums <= OPSTAMP_DUMP_MAX_SUMS && header.pages >= 2 &&
      header.pages <= INT32_MAX / OPSTAMP_DUMP_PAGE_BYTES &&
      header.sums_offset + uint64_t{header.sums} * kSumBytes <= header.summaries_offset &&
      header.summaries_offset + uint64_t{header.summaries} * sizeof(opstamp_summary) <= header.pages_offset;
  return is_sound ? "" : "has a damaged header";
}

void report_absent(const std::map<RiscAddress, Buffer>& buffers, std::vector<Finding>& findings) {
  for (uint32_t hart = 0; hart < OPSTAMP_DUMP_HARTS; ++hart) {
    uint32_t levels = 0;
    for (const auto& [where, buffer] : buffers)
      levels = std::max<uint32_t>(levels, buffer.header.levels[hart]);
    for (uint32_t level = 0; level < std::min<uint32_t>(levels, OPSTAMP_DUMP_LEVELS); ++level) {
      if (!buffers.contains(place_of(hart, level)))
        findings.push_back(absent_buffer(hart, level, FrameSource::kDump));
    }
  }
}

void report_other_clocks(const std::map<RiscAddress, Buffer>& buffers, std::vector<Finding>& findings) {
  constexpr uint64_t kHz = 1'000'000;
  for (const auto& [where, buffer] : buffers) {
    const opstamp_dump& first = buffers.begin()->second.header;
    if (buffer.header.clock_mhz != first.clock_mhz)
      findings.push_back(
          other_clock(where, buffer.header.clock_mhz * kHz, first.hart, first.clock_mhz * kHz));
  }
}

void report_strays(const Buffer& buffer, std::vector<Finding>& findings) {
  for (const auto& [count, place] :
       {std::pair(buffer.header.strays,
                  "outside any op; put them between opstamp_op_begin() and opstamp_op_end()"),
        {buffer.header.unbuffered,
         "in interrupts that had no buffer; call opstamp_add_interrupt_buffer()"}}) {
    if (count == 0) continue;
    findings.push_back(finding_at(FindingKind::kMarkersDropped, buffer.where,
                                  fmt::format("lost {} {}", counted(count, "marker"), place)));
    findings.back().count = count;
  }
}

}  // namespace

RiscAddress place_of(uint32_t hart, uint32_t level) { return track_of_hart(hart, level); }

bool has_buffer(std::string_view bytes) { return find_magic(bytes, 0) != std::string_view::npos; }

std::vector<size_t> find_buffers(std::string_view dump) {
  std::vector<size_t> offsets;
  for (size_t at = kMagicOffset; (at = find_magic(dump, at)) != std::string_view::npos; ++at)
    offsets.push_back(at - kMagicOffset);
  return offsets;
}

Finding skipped_buffer(FindingKind kind, size_t offset, std::string_view fault, std::string_view dump) {
  return {kind, fmt::format("the buffer at byte {} of {} {}, and was skipped", offset, dump, fault)};
}

std::string why_none_was_read(std::span<const Finding> skipped, std::string_view dump) {
  if (!skipped.empty()) return skipped.front().message;
  return fmt::format("{} begins inside a buffer's header; dump the memory from a lower address", dump);
}

std::string fault_in_version(uint32_t version, bool is_first_of_version_1) {
  if (version == 0 || version > kNewestBufferVersion) {
    return fmt::format("has format version {}, and this opstamp reads up to version {}", version,
                       kNewestBufferVersion);
  }
  return (version == 1) == is_first_of_version_1 ? "" : "has another format version than the first";
}

std::vector<Buffer> read_buffers(std::string_view dump, std::vector<Finding>& findings) {
  std::map<RiscAddress, Buffer> found;
  for (const size_t offset : find_buffers(dump)) {
    Buffer buffer{.offset = offset};
    const auto skip = [&](FindingKind kind, std::string_view fault) {
      findings.push_back(skipped_buffer(kind, offset, fault));
    };
    if (dump.size() - buffer.offset < sizeof buffer.header) {
      skip(FindingKind::kTruncated, "is cut short");
      continue;
    }
    std::memcpy(&buffer.header, &dump[buffer.offset], sizeof buffer.header);
    if (const std::string fault = fault_in(buffer.header); !fault.empty()) {
      skip(FindingKind::kCorruptData, fault);
      continue;
    }
    buffer.where = place_of(buffer.header.hart, buffer.header.level);
    const auto [entry, is_new] = found.try_emplace(buffer.where, buffer);
    if (!is_new) {
      // The firmware's own copy of memory, or an earlier boot's.
      skip(FindingKind::kCorruptData,
           fmt::format("claims hart {}, as that at byte {} does", buffer.header.hart, entry->second.offset));
      continue;
    }
    read_ring(dump.substr(offset), entry->second, findings);
    report_strays(buffer, findings);
  }
  report_absent(found, findings);
  report_other_clocks(found, findings);
  std::vector<Buffer> buffers;
  buffers.reserve(found.size());
  for (auto& [where, buffer] : found) buffers.push_back(std::move(buffer));
  return buffers;
}

}  // namespace opstamp::dump
