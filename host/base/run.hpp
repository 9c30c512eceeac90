// What the host records about a run. A capture file is a sequence of these.
#pragma once

#include <cstdint>
#include <opstamp/launch.hpp>
#include <optional>
#include <string>
#include <vector>

#include "host/base/chip.hpp"
#include "host/base/graph_event.hpp"
#include "host/base/op_details.hpp"
#include "host/base/profiler_options.hpp"

namespace opstamp {

constexpr uint32_t value_of(OpId id) { return static_cast<uint32_t>(id); }

enum class Dispatch : uint8_t { kSlow, kFast };
inline constexpr std::array<std::string_view, 2> kDispatchNames{"slow", "fast"};

struct TrackName {
  RiscAddress where;
  std::string name;
};

// Where a capture's frames came from, if it has any.
enum class FrameSource : uint8_t { kNone, kDump, kStream, kLink };

struct FrameInfo {
  FrameSource source = FrameSource::kNone;
  bool is_live = false;  // the harts' frames are in the order of time, and not one hart after another
  // For the audit: the testbench's cycles in one of the firmware's, and by how many a read may be off.
  uint32_t cycles_per_tick = 1;
  uint32_t slack_cycles = 0;
};

struct RunInfo {
  Chip chip;
  uint32_t devices = 1;
  ProfilerOptions profiler;
  bool profiled = true;  // false if the markers were compiled out
  bool audited = false;
  MarkerCosts costs;
  Dispatch dispatch = Dispatch::kSlow;
  bool is_from_dump = false;      // it is of standalone firmware, however that was read
  bool has_listed_pages = false;  // or frames. A buffer of version 1 gives neither, and has no costs
  std::vector<TrackName> hart_names;
  std::vector<TrackName> task_names;
  std::optional<FrameInfo> frames;  // If so, the frames give the clock, the grid, the costs and the names.
  std::vector<std::string> risc_names;  // of a log's foreign RISCs, in their order
};

struct ImageSite {
  uint32_t address = 0;
  std::string name;
  std::string file;
  uint32_t line = 0;
  bool is_function = false;  // it is named after one. A capture does not keep this
  bool is_named = false;     // it has OPSTAMP_NAMED_MARK. A capture keeps this in the address
};

// The symbols of one kernel.
struct Image {
  uint32_t id = 0;  // from 1
  std::string name;
  uint32_t bytes = 0;            // of L1
  std::vector<ImageSite> sites;  // by rising address
};

// Of a workload, or of a list for --expect.
inline constexpr uint64_t kMaxLaunches = 10'000'000;

// One program, sent to every device.
struct Launch {
  uint32_t serial = 0;
  OpId op_id = OpId::kUntagged;
  std::string name;
  std::vector<CoreCoord> cores;
  std::vector<uint32_t> images;  // for each RISC; 0 where it has no kernel
  OpDetails details;
  uint32_t circular_buffer_bytes = 0;  // on each core
  uint64_t program_hash = 0;
  bool is_cache_hit = false;
  uint32_t trace_id = 0;  // 0 outside a trace
  uint32_t replay = 0;    // from 1
};

// The device's clock read `cycle` at some moment between these two, on the clock of Device::host_ns().
struct SyncPoint {
  uint16_t device = 0;
  uint64_t asked_ns = 0;
  uint64_t answered_ns = 0;
  uint64_t cycle = 0;
};

// When the host did something, on the clock of Device::host_ns(). Older captures have none. The other host
// times in these records are real time, which on a model has no relation to the devices' clocks.
struct SharedTime {
  uint64_t begin_ns = 0;
  uint64_t end_ns = 0;
};

// An op that the host computed itself.
struct HostOp {
  OpId op_id = OpId::kUntagged;
  std::string name;
  OpDetails details;
  uint64_t start_ns = 0;
  uint64_t end_ns = 0;
  std::optional<SharedTime> shared_time;
};

// A launch's result was read back from one device, and compared with the host's own.
struct ResultCheck {
  uint32_t serial = 0;
  OpId op_id = OpId::kUntagged;
  uint16_t device = 0;
  std::string difference;  // empty if there is none
};

struct Signpost {
  std::string name;
  uint64_t host_ns = 0;
  std::optional<SharedTime> shared_time;  // of no length
};

struct Interval {
  std::optional<uint64_t> begin_cycle;
  std::optional<uint64_t> end_cycle;
};

// A RISC's part in a launch as the retire trace showed it, for runs without markers.
struct TracedRun {
  RiscAddress where;
  uint32_t serial = 0;
  Interval firmware;
  Interval kernel;
};

inline constexpr uint32_t kEcallCause = 11;
// Ours, for a transfer that cannot be made. The value is its command, or the address.
inline constexpr uint32_t kDmaPeerCause = 24;
inline constexpr uint32_t kDmaRemoteCause = 25;
inline constexpr uint32_t kDmaLocalCause = 26;

struct Trap {
  uint32_t cause = 0;  // as in mcause
  uint32_t value = 0;  // as in mtval
};

// Where a RISC was when the host halted it.
struct Stop {
  RiscAddress where;
  uint64_t pc = 0;
  std::string function;
  std::string file;
  uint32_t line = 0;
  std::optional<Trap> trap;
  bool has_pc = true;  // a dump has no registers
};

// kCancelled is for a launch that was queued, and had not started when the run stopped.
enum class Outcome : uint8_t { kDone, kHung, kTrapped, kInterrupted, kCancelled };

// Follows the last of a launch's pages from one device.
struct LaunchEnd {
  uint32_t serial = 0;
  uint16_t device = 0;
  Outcome outcome = Outcome::kDone;
  // By the host's count, so every true marker of the launch lies between these two.
  uint64_t sent_cycle = 0;
  uint64_t done_cycle = 0;
  uint64_t flush_cycles = 0;  // that the host then spent on reading markers, while the device waited
  uint64_t host_start_ns = 0;
  uint64_t host_end_ns = 0;
  std::vector<TracedRun> traced;
  std::vector<Stop> stops;
  std::optional<SharedTime> enqueue;  // the launches of one replay have the same
  // If the host was behind with the markers, and the device would wait for it: when it stopped reading them,
  // before it saw the launch done. What of that lies after the launch's end is flush too.
  uint64_t caught_up_cycle = 0;
};

// An opstamp_page and its records, or an opstamp_gap, as it was read from the device.
using PageWords = std::vector<uint32_t>;

// Names a begin by its page's sequence number and its place in the page.
constexpr uint64_t begin_position(uint32_t sequence, size_t index) {
  return uint64_t{sequence} << 16 | index;
}

// Successive pages of one RISC.
struct PageBatch {
  RiscAddress where;
  // The zones open before the first page, so that pairing can resume here after damage: how many, and
  // the begin_position() of the outermost.
  uint32_t depth = 0;
  std::vector<uint64_t> open_zones;
  std::vector<PageWords> pages;  // an empty one stands for pages that the ring's state gave no way to find
};

// A marker as the retire trace showed it.
struct Witnessed {
  enum Type : uint32_t {
    kFirmwareBegin,
    kFirmwareEnd,
    kKernelBegin,
    kKernelEnd,
    kStallBegin,
    kStallEnd,
    kBegin,
    kEnd,
    kEvent,
    kData,
    kTotal,
    // Only from the testbench link:
    kStart,  // the read of the clock in opstamp_start()
    kCount,  // of all the markers that were meant to be recorded, with two for each op. Its cycle is the last
  };
  uint64_t cycle = 0;
  uint64_t value = 0;
  uint32_t type = kBegin;
  OpId op_id = OpId::kUntagged;
  uint32_t image = 0;
  uint32_t site = 0;
  uint32_t count = 0;
  uint32_t min_cycles = 0;
  uint32_t max_cycles = 0;
  uint32_t reserved = 0;
};
OPSTAMP_STATIC_ASSERT(sizeof(Witnessed) == 48);

// Comes before the pages that hold the same markers.
struct WitnessBatch {
  RiscAddress where;
  std::vector<Witnessed> markers;
};

// Whole frames of <opstamp/frame_format.h>, without their checksums.
struct FrameBatch {
  std::vector<uint32_t> words;
};

// An image that the hart may have run. Of several, the decoder takes the first that has the hart's sites.
struct HartImage {
  uint32_t hart = 0;
  uint32_t image = 0;
  bool is_proven = false;            // its code was found in the hart's memory
  std::string difference;            // why it is not the one that ran, or empty
  std::optional<Stop> stop;          // what it says of the place that opstamp_stopped_at() noted
  std::optional<Stop> last_retired;  // and of the last PC that the testbench link was given
};

struct RunEnd {
  Outcome outcome = Outcome::kDone;
};

}  // namespace opstamp
