// A file for a timeline viewer. It appears whole, on commit(), or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "host/store/point_fields.hpp"
#include "host/store/records.hpp"

namespace opstamp {

// Text is given to a writer once, and events name it by these.
enum class TrackId : uint32_t {};
enum class LabelId : uint32_t {};
enum class CounterId : uint32_t {};

struct TrackPlace {
  std::optional<uint16_t> device;  // absent for the host
  int32_t rank = 0;                // the lowest is shown first
};

inline TrackPlace trace_place_of(const RiscAddress& where) {
  const size_t core = size_t{where.core.x} % 1024 * 1024 + size_t{where.core.y} % 1024;
  return {where.device, static_cast<int32_t>(core * kRiscValues + index_of(where.risc))};
}

// The arrows out of one slice. Arrows are numbered from 1 across the trace.
struct Arrows {
  uint64_t first = 0;
  uint64_t count = 0;
};

// The end of one arrow: the one numbered `source.first + index`.
struct ArrowHead {
  Arrows source;
  uint64_t index = 0;
};

struct TraceEvent {
  TrackId track{};
  uint64_t ns = 0;
  LabelId label{};
  std::optional<OpId> op_id;
  std::optional<uint64_t> value;    // of a data marker or a total
  std::string_view finding;         // names of findings, which need no escaping
  std::optional<uint64_t> real_ns;  // how long a host op took in real time
  Arrows arrows_out;
  std::optional<ArrowHead> arrow_in;   // its source must be written first, and begin no later
  std::optional<uint64_t> running_ns;  // of a zone on a hart with tasks or interrupts
  std::span<const PointField> fields;  // of a counter or a transfer
};

// Each track's events must come in time order, and its slices must nest.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;

  virtual TrackId add_track(const TrackPlace& place, std::string_view name) = 0;
  // `name` must be unique in the trace.
  virtual CounterId add_counter(const TrackPlace& place, std::string_view name) = 0;
  // A site whose line is 0 is only a name.
  virtual LabelId add_label(const Site& site) = 0;

  virtual void begin(const TraceEvent& event) = 0;
  virtual void end(TrackId track, uint64_t ns) = 0;
  virtual void instant(const TraceEvent& event) = 0;
  virtual void count(CounterId counter, uint64_t ns, uint64_t value) = 0;
  virtual void commit() = 0;
};

std::unique_ptr<TraceWriter> make_chrome_writer(const std::filesystem::path& path);
std::unique_ptr<TraceWriter> make_perfetto_writer(const std::filesystem::path& path);

}  // namespace opstamp
