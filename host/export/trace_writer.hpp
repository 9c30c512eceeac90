// A file for a timeline viewer. It appears whole, on commit(), or not at all.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "host/model/records.hpp"

namespace opstamp {

struct TraceEvent {
  uint32_t track = 0;
  uint64_t ns = 0;
  std::string_view name;
  std::optional<OpId> op_id;
  const Site* site = nullptr;     // which must last until commit()
  std::optional<uint64_t> value;  // of a data marker or a total
  std::string_view finding;       // if its time cannot be trusted
};

// Each track's events must come in time order, and its slices must nest.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;

  // Tracks are numbered from 0, in the order of these calls.
  virtual void add_track(uint16_t device, const std::string& name) = 0;
  virtual void begin(const TraceEvent& event) = 0;
  virtual void end(uint32_t track, uint64_t ns) = 0;
  virtual void instant(const TraceEvent& event) = 0;
  // `name` is the counter's, and must be unique in the trace.
  virtual void count(uint16_t device, const std::string& name, uint64_t ns, uint64_t value) = 0;
  virtual void commit() = 0;
};

std::unique_ptr<TraceWriter> make_chrome_writer(const std::filesystem::path& path);
std::unique_ptr<TraceWriter> make_perfetto_writer(const std::filesystem::path& path);

}  // namespace opstamp
