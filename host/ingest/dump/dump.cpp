#include "host/ingest/dump/dump.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <utility>

#include "host/base/elf_symbols.hpp"
#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/text.hpp"
#include "host/capture/page_batcher.hpp"
#include "host/ingest/dump/elf_check.hpp"
#include "host/ingest/dump/listing.hpp"
#include "host/ingest/dump/stream_log.hpp"
#include "host/ingest/dump/turns.hpp"

namespace opstamp {
namespace dump {
namespace {

constexpr uint64_t kMaxDumpBytes = uint64_t{8} << 30;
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

// No host numbered these launches, so the harts' first runs of an op id are one launch, and so on. A
// guest's run belongs to the launch in which it began. Each hart's main line must come before its levels.
std::vector<Group> group_runs(std::vector<Buffer>& buffers) {
  std::vector<Group> groups;
  std::map<std::pair<uint32_t, size_t>, size_t> places;
  std::map<std::tuple<CoreCoord, uint32_t, uint64_t>, size_t> by_end;
  for (Buffer& buffer : buffers) {
    std::map<uint32_t, size_t> repeats;
    for (Run& run : buffer.runs) {
      const uint32_t id = run.first.op_id;
      size_t place = groups.size();
      if (!run.is_guest) {
        place = places.try_emplace({id, repeats[id]++}, place).first->second;
        if (!is_task(buffer.where.risc))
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

// Whole cycles, of the hart whose markers cost least. Listed pages have the rest.
MarkerCosts least_costs(const std::vector<Buffer>& buffers) {
  const auto least = [&](uint32_t opstamp_costs::*cost) {
    uint32_t cycles = UINT32_MAX;
    for (const Buffer& buffer : buffers) cycles = std::min(cycles, buffer.log->header.costs.*cost);
    return cycles / OPSTAMP_COST_PASSES;
  };
  return {.zone_cycles = least(&opstamp_costs::zone),
          .event_cycles = least(&opstamp_costs::event),
          .data_cycles = least(&opstamp_costs::data),
          .sum_cycles = least(&opstamp_costs::sum_zone),
          .turn_cycles = least(&opstamp_costs::page_turn),
          .empty_zone_cycles = least(&opstamp_costs::empty_zone),
          .empty_sum_cycles = least(&opstamp_costs::empty_sum_zone)};
}

RunInfo run_info(const std::vector<Buffer>& buffers, const ElfFile& elf) {
  RunInfo run{.chip = {elf.is_64_bit ? "rv64" : "rv32", 1, 1},
              .is_from_dump = true,
              .has_listed_pages = buffers.front().log != nullptr};
  set_clock(run.chip, clock_hz_of(buffers.front()));
  if (run.has_listed_pages) run.costs = least_costs(buffers);
  run.profiler.buffer_bytes = 0;
  for (const Buffer& buffer : buffers) {
    run.chip.grid_x = std::max(run.chip.grid_x, buffer.where.core.x + 1U);
    run.chip.grid_y = std::max(run.chip.grid_y, buffer.where.core.y + 1U);
    const uint32_t bytes = buffer.log
                               ? buffer.log->header.bytes
                               : buffer.header.pages_offset + buffer.header.pages * OPSTAMP_DUMP_PAGE_BYTES;
    if (buffer.header.level == 0) run.profiler.buffer_bytes = std::max(run.profiler.buffer_bytes, bytes);
    if (!buffer.log || buffer.log->has_switches) continue;
    if (!buffer.log->name.empty()) run.task_names.push_back({buffer.where, buffer.log->name});
    if (const std::string name = name_in(buffer.log->header.name);
        !name.empty() && buffer.where.risc == Risc::kBrisc)
      run.hart_names.push_back({buffer.where, name});
  }
  return run;
}

Launch launch_of(const Group& group, uint32_t serial) {
  Launch launch{serial, group.op_id, group.op_id == OpId::kUntagged ? "(untagged)" : "(unnamed)"};
  for (const auto& [buffer, run] : group.runs) {
    if (!run->is_guest && std::ranges::count(launch.cores, buffer->where.core) == 0)
      launch.cores.push_back(buffer->where.core);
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
      if (buffer.log) last_cycle_ = std::max(last_cycle_, buffer.log->last_cycle());
      if (!buffer.runs.empty()) last_cycle_ = std::max(last_cycle_, buffer.runs.back().last_cycle);
    }
  }

  // The dump was taken no earlier than this.
  uint64_t last_cycle() const { return last_cycle_; }

  Stop stop_of(const RiscAddress& where) const {
    // A task has its own stop, and a level of interrupt has its hart's.
    const auto has_it = [&](const Buffer& buffer) {
      return is_task(where.risc) ? buffer.where == where : buffer.where.core == where.core;
    };
    const opstamp_dump& header = std::ranges::find_if(buffers_, has_it)->header;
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
    // A task may wait in a zone while its hart's op ends.
    if (!run->is_guest || !is_task(buffer->where.risc)) end.outcome = Outcome::kHung;
    end.done_cycle = std::max(end.done_cycle, stops.last_cycle());
    end.stops.push_back(stops.stop_of(buffer->where));
  }
  return end;
}

void report_traps_between_ops(const std::vector<Buffer>& buffers, const StopFinder& stops,
                              std::vector<Finding>& findings) {
  for (const Buffer& buffer : buffers) {
    if (buffer.header.stop_cycle == 0 || (!buffer.runs.empty() && buffer.runs.back().is_open)) continue;
    const Stop stop = stops.stop_of(buffer.where);
    findings.push_back(finding_at(stop.trap ? FindingKind::kTrap : FindingKind::kHang, buffer.where,
                                  fmt::format("stopped outside any op, at {}{}", describe_place(stop),
                                              stop.trap ? ": " + describe(*stop.trap) : "")));
  }
}

void write_listed_pages(Buffer& buffer, CaptureWriter& capture) {
  for (Run& run : buffer.runs) {
    for (Finding& finding : run.findings) {
      finding.serial = run.first.serial;
      capture.write(finding);
    }
    for (PageWords& page : run.pages) {
      page[offsetof(opstamp_page, serial) / sizeof(uint32_t)] = run.first.serial;
      capture.write(PageBatch{.where = buffer.where, .pages = {std::move(page)}});
    }
  }
}

void write_pages(Buffer& buffer, CaptureWriter& capture) {
  if (buffer.log) return write_listed_pages(buffer, capture);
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

// Stale memory may start as gzip does, so here the name decides.
std::string read_dump(const std::filesystem::path& path) {
  if (path.extension() != ".gz") return read_file(path, kMaxDumpBytes);
  InputFile file(path);
  std::string bytes = read_all([&](std::span<char> into) { return file.read(into); }, path, kMaxDumpBytes);
  file.throw_if_damaged();
  return bytes;
}

}  // namespace
}  // namespace dump

bool is_dump(const std::filesystem::path& path) {
  constexpr size_t kBlockBytes = 1 << 20;
  constexpr size_t kOverlapBytes = 16;
  InputFile file(path);
  for (std::string block(kBlockBytes, '\0'); file.read(std::span(block).subspan(kOverlapBytes)) != 0;) {
    if (dump::has_buffer(block)) return true;
    std::copy_n(block.end() - kOverlapBytes, kOverlapBytes, block.begin());
  }
  return false;
}

void convert_dump(std::string_view bytes, const ElfFile& elf, const std::string& elf_name,
                  CaptureWriter& capture) {
  using namespace dump;
  std::vector<Finding> findings;
  std::vector<Buffer> buffers = read_buffers(bytes, findings);
  if (buffers.empty()) {
    throw Error(findings.empty()
                    ? "it holds no buffer of the profiler's; it must be raw bytes, cover the buffers, "
                      "and be taken after opstamp_start() has returned 0"
                    : findings.front().message);
  }
  const Symbols symbols = name_sites(bytes, elf, elf_name, buffers, findings);
  const StopFinder stops(buffers, symbols.is_same_firmware ? &elf : nullptr);
  const RunInfo run = run_info(buffers, elf);
  list_runs(buffers, symbols.image, run.costs, stops.last_cycle(), findings);
  report_traps_between_ops(buffers, stops, findings);
  for (int copy = 0; copy < 2; ++copy) capture.write(run);
  capture.write(symbols.image);
  for (const Finding& finding : findings) capture.write(finding);
  const std::vector<Group> groups = group_runs(buffers);
  for (uint32_t i = 0; i < groups.size(); ++i) capture.write(launch_of(groups[i], i + 1));
  for (Buffer& buffer : buffers) write_pages(buffer, capture);
  write_turns(buffers, stops.last_cycle(), capture);
  for (uint32_t i = 0; i < groups.size(); ++i) capture.write(end_of(groups[i], i + 1, stops));
  capture.write(RunEnd{});
  capture.flush();
}

void convert_dump(const std::filesystem::path& dump, const std::filesystem::path& elf,
                  const std::filesystem::path& capture) {
  refuse_to_replace(capture, {dump, elf});
  const ElfFile firmware = ElfFile::read(elf);
  const std::string bytes = dump::read_dump(dump);
  std::string converted;
  CaptureWriter writer([&](std::string_view part) { converted += part; });
  at_place(dump.string(), [&] { convert_dump(bytes, firmware, elf.string(), writer); });
  ensure_writable_folder(std::filesystem::absolute(capture).parent_path());
  write_file(capture, converted);
}

}  // namespace opstamp
