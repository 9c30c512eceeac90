#include "host/ingest/dump/buffers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "host/base/text.hpp"
#include "host/ingest/dump/ring.hpp"
#include "host/ingest/dump/slots.hpp"
#include "host/ingest/dump/stream_log.hpp"

namespace opstamp::dump {
namespace {

constexpr std::array<uint32_t, 3> kMagic{OPSTAMP_DUMP_MAGIC_0, OPSTAMP_DUMP_MAGIC_1, OPSTAMP_DUMP_MAGIC_2};
constexpr size_t kMagicOffset = offsetof(opstamp_dump, magic);

size_t find_magic(std::string_view bytes, size_t from) {
  return bytes.find({reinterpret_cast<const char*>(kMagic.data()), sizeof kMagic}, from);
}

// Returns what is wrong with it, or nothing.
std::string fault_in(const opstamp_dump& header) {
  if (header.version != OPSTAMP_FORMAT_VERSION) {
    return fmt::format("has format version {}, and this opstamp reads up to version {}", header.version,
                       OPSTAMP_BUFFER_VERSION);
  }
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
      if (buffers.contains(place_of(hart, level))) continue;
      findings.push_back(
          finding_at(FindingKind::kTruncated, place_of(hart, level),
                     fmt::format("hart {} had this buffer, but it is damaged or not in the dump", hart)));
    }
  }
}

// All times are turned into ns at the first buffer's rate.
void report_other_clocks(const std::map<RiscAddress, Buffer>& buffers, std::vector<Finding>& findings) {
  for (const auto& [where, buffer] : buffers) {
    const Buffer& first = buffers.begin()->second;
    if (clock_hz_of(buffer) == clock_hz_of(first) || is_task(where.risc)) continue;
    const auto mhz = [](const Buffer& of) { return static_cast<double>(clock_hz_of(of)) / 1e6; };
    findings.push_back(finding_at(
        FindingKind::kClockAnomaly, where,
        fmt::format(
            "hart {} says that the clock runs at {} MHz, and hart {} says {}, which all times in ns go by",
            buffer.header.hart, mhz(buffer), first.header.hart, mhz(first))));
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

RiscAddress place_of(uint32_t hart, uint32_t level) {
  return {0, core_of_hart(hart),
          level == 0 ? Risc::kBrisc : static_cast<Risc>(index_of(Risc::kIrq1) + level - 1)};
}

uint64_t clock_hz_of(const Buffer& buffer) {
  return buffer.log ? value_of(buffer.log->header.clock_hz) : buffer.header.clock_mhz * uint64_t{1'000'000};
}

bool has_buffer(std::string_view bytes) { return find_magic(bytes, 0) != std::string_view::npos; }

std::vector<Buffer> read_buffers(std::string_view dump, std::vector<Finding>& findings) {
  std::map<RiscAddress, Buffer> found;
  std::vector<Buffer> switches;
  for (size_t at = kMagicOffset; (at = find_magic(dump, at)) != std::string_view::npos; ++at) {
    Buffer buffer{.offset = at - kMagicOffset};
    const auto skip = [&](FindingKind kind, std::string_view fault) {
      findings.push_back(
          {kind, fmt::format("the buffer at byte {} of the dump {}, and was skipped", buffer.offset, fault)});
    };
    if (dump.size() - buffer.offset < sizeof buffer.header) {
      skip(FindingKind::kTruncated, "is cut short");
      continue;
    }
    std::memcpy(&buffer.header, &dump[buffer.offset], sizeof buffer.header);
    const std::string_view bytes = dump.substr(buffer.offset);
    const bool has_pool = buffer.header.version == OPSTAMP_BUFFER_VERSION;
    std::string fault = has_pool ? read_pool_header(bytes, buffer.header) : fault_in(buffer.header);
    if (fault.empty() && !found.empty() && found.begin()->second.header.version != buffer.header.version)
      fault = "has another format version than the first";
    if (!fault.empty()) {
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
    if (!has_pool) read_ring(bytes, entry->second, findings);
    for (Buffer& stream : has_pool ? read_pool(bytes, buffer, findings) : std::vector<Buffer>())
      (stream.log->has_switches ? switches.emplace_back() : found[stream.where]) = std::move(stream);
    report_strays(buffer, findings);
  }
  report_absent(found, findings);
  report_other_clocks(found, findings);
  std::vector<Buffer> buffers;
  buffers.reserve(found.size());
  for (auto& [where, buffer] : found) buffers.push_back(std::move(buffer));
  buffers.insert(buffers.end(), switches.begin(), switches.end());
  return buffers;
}

}  // namespace opstamp::dump
