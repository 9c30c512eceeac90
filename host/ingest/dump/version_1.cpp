#include "host/ingest/dump/version_1.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "host/base/elf_symbols.hpp"
#include "host/base/error.hpp"
#include "host/capture/page_batcher.hpp"
#include "host/ingest/dump/elf_check.hpp"
#include "host/ingest/harts/hart_findings.hpp"

namespace opstamp::dump {
namespace {

constexpr size_t kPagesInABatch = 32;

// The runs of one launch.
struct Group {
  OpId op_id = OpId::kUntagged;
  uint64_t first_cycle = UINT64_MAX;
  uint64_t last_cycle = 0;
  std::vector<std::pair<const Buffer*, Run*>> runs;

  void add(const Buffer& buffer, Run& run) {
    op_id = OpId{run.first.op_id};
    first_cycle = std::min(first_cycle, run.first.open_cycle);
    last_cycle = std::max(last_cycle, run.last_cycle);
    runs.emplace_back(&buffer, &run);
  }
};

// No host numbered these launches, so the harts' first runs of an op id are one launch, and so on. An
// interrupt's run belongs to the launch in which it began. Each hart's main line must come before its levels.
std::vector<Group> group_runs(std::vector<Buffer>& buffers) {
  std::vector<Group> groups;
  std::map<std::pair<uint32_t, size_t>, size_t> places;
  std::map<std::tuple<CoreCoord, uint32_t, uint64_t>, size_t> by_end;
  for (Buffer& buffer : buffers) {
    std::map<uint32_t, size_t> repeats;
    for (Run& run : buffer.runs) {
      const uint32_t id = run.first.op_id;
      size_t place = groups.size();
      if (!is_interrupt(buffer.where.risc)) {
        place = places.try_emplace({id, repeats[id]++}, place).first->second;
        by_end[{buffer.where.core, id, run.is_open ? UINT64_MAX : run.last_cycle}] = place;
      } else if (const auto found = by_end.lower_bound({buffer.where.core, id, run.first.open_cycle});
                 found != by_end.end() && std::get<0>(found->first) == buffer.where.core &&
                 std::get<1>(found->first) == id &&
                 groups[found->second].first_cycle <= run.first.open_cycle) {
        place = found->second;
      }
      groups.resize(std::max(groups.size(), place + 1));
      groups[place].add(buffer, run);
    }
  }
  std::ranges::stable_sort(groups, {}, &Group::first_cycle);
  return groups;
}

RunInfo run_info(const std::vector<Buffer>& buffers, const ElfFile& elf) {
  RunInfo run{.chip = {elf.is_64_bit ? "rv64" : "rv32", 1, 1, buffers.front().header.clock_mhz},
              .is_from_dump = true};
  run.profiler.buffer_bytes = 0;
  for (const Buffer& buffer : buffers) {
    run.chip.grid_x = std::max(run.chip.grid_x, buffer.where.core.x + 1U);
    run.chip.grid_y = std::max(run.chip.grid_y, buffer.where.core.y + 1U);
    const uint32_t bytes = buffer.header.pages_offset + buffer.header.pages * OPSTAMP_DUMP_PAGE_BYTES;
    if (buffer.header.level == 0) run.profiler.buffer_bytes = std::max(run.profiler.buffer_bytes, bytes);
  }
  return run;
}

Launch launch_of(const Group& group, uint32_t serial) {
  Launch launch{serial, group.op_id, group.op_id == OpId::kUntagged ? "(untagged)" : "(unnamed)"};
  for (const auto& [buffer, run] : group.runs) {
    if (!is_interrupt(buffer->where.risc)) launch.cores.push_back(buffer->where.core);
    run->first.serial = serial;
  }
  return launch;
}

class StopFinder {
 public:
  // The ELF is null if it is not the one that ran.
  StopFinder(const std::vector<Buffer>& buffers, const ElfFile* elf) : buffers_(buffers), elf_(elf) {
    for (const Buffer& buffer : buffers) {
      last_cycle_ = std::max(last_cycle_, buffer.header.stop_cycle);
      if (!buffer.runs.empty()) last_cycle_ = std::max(last_cycle_, buffer.runs.back().last_cycle);
    }
  }

  // The dump was taken no earlier than this.
  uint64_t last_cycle() const { return last_cycle_; }

  Stop stop_of(const RiscAddress& where) const {
    const opstamp_dump& header = std::ranges::find(buffers_, where.core, [](const Buffer& buffer) {
                                   return buffer.where.core;
                                 })->header;
    Stop stop{.where = where, .pc = header.stop_pc, .has_pc = header.stop_cycle != 0};
    if (stop.has_pc && header.stop_cause != OPSTAMP_DUMP_NO_CAUSE)
      stop.trap = Trap{header.stop_cause, header.stop_value};
    if (stop.has_pc && elf_ != nullptr) symbolise(*elf_, stop);
    return stop;
  }

 private:
  const std::vector<Buffer>& buffers_;
  const ElfFile* elf_;
  uint64_t last_cycle_ = 0;
};

LaunchEnd end_of(const Group& group, uint32_t serial, const StopFinder& stops) {
  LaunchEnd end{.serial = serial, .sent_cycle = group.first_cycle, .done_cycle = group.last_cycle};
  for (const auto& [buffer, run] : group.runs) {
    if (!run->is_open) continue;
    end.outcome = Outcome::kHung;
    end.done_cycle = std::max(end.done_cycle, stops.last_cycle());
    end.stops.push_back(stops.stop_of(buffer->where));
  }
  return end;
}

void report_traps_between_ops(const std::vector<Buffer>& buffers, const StopFinder& stops,
                              std::vector<Finding>& findings) {
  for (const Buffer& buffer : buffers) {
    if (buffer.header.stop_cycle == 0 || (!buffer.runs.empty() && buffer.runs.back().is_open)) continue;
    findings.push_back(stopped_outside_op(stops.stop_of(buffer.where)));
  }
}

void write_pages(Buffer& buffer, CaptureWriter& capture) {
  PageBatcher batcher(buffer.where);
  size_t pages = 0;
  for (Run& run : buffer.runs) {
    for (PageWords& page : run.pages) {
      if (!page.empty()) page[offsetof(opstamp_page, serial) / sizeof(uint32_t)] = run.first.serial;
      batcher.add(std::move(page));
      if (++pages % kPagesInABatch == 0) capture.write(*batcher.take());
    }
  }
  if (const std::optional<PageBatch> batch = batcher.take()) capture.write(*batch);
}

}  // namespace

void convert_version_1(std::string_view bytes, const ElfFile& elf, const std::string& elf_name,
                       CaptureWriter& capture) {
  std::vector<Finding> findings;
  std::vector<Buffer> buffers = read_buffers(bytes, findings);
  if (buffers.empty()) throw Error(why_none_was_read(findings));
  const Symbols symbols = name_sites(bytes, elf, elf_name, buffers, findings);
  const StopFinder stops(buffers, symbols.is_same_firmware ? &elf : nullptr);
  const RunInfo run = run_info(buffers, elf);
  report_traps_between_ops(buffers, stops, findings);
  for (int copy = 0; copy < 2; ++copy) capture.write(run);
  capture.write(symbols.image);
  for (const Finding& finding : findings) capture.write(finding);
  const std::vector<Group> groups = group_runs(buffers);
  for (uint32_t i = 0; i < groups.size(); ++i) capture.write(launch_of(groups[i], i + 1));
  for (Buffer& buffer : buffers) write_pages(buffer, capture);
  for (uint32_t i = 0; i < groups.size(); ++i) capture.write(end_of(groups[i], i + 1, stops));
  capture.write(RunEnd{});
  capture.flush();
}

}  // namespace opstamp::dump
