// The buffers in any number of dumps, by core: those of cores with private memories, and successive snapshots
// of one buffer, in any order.
#pragma once

#include <deque>

#include "host/capture/frames/pool_view.hpp"
#include "host/ingest/dump/hart_numbers.hpp"

namespace opstamp::dump {

class Snapshots {
 public:
  explicit Snapshots(FrameRecorder& frames) : frames_(frames) {}

  // It copies the buffers. Throws Error, with the first fault, if it has none that can be read.
  void add(std::span<const Extent> dump, const std::string& name);
  void write(HartNumbers& numbers, const std::function<void(double fraction)>& on_progress);
  // The name of a dump that has this hart since this start, or null.
  const std::string* dump_of(const opstamp_buffer& buffer) const;

 private:
  struct Snapshot {
    opstamp_buffer description{};
    std::string bytes;  // as many as the dump has
    size_t dump = 0;
    uint64_t offset = 0;

    PoolView::Read reader() const;
  };

  struct Core {
    std::string dump_name;
    opstamp_buffer description{};
    std::vector<CodeCheck> checks;  // by image
    std::array<std::vector<Snapshot>, OPSTAMP_DUMP_LEVELS> levels;
    uint32_t hart = 0;
  };

  std::optional<Finding> add_buffer(std::span<const Extent> dump, const Extent& extent, size_t offset,
                                    const std::string& name);
  void check_unknown_bits(Snapshot snapshot, std::string_view unknown, const std::string& name);
  void report_unproven(const Core& core);
  static bool are_of_one_run(const Snapshot& one, const Snapshot& other);
  void scan(Core& core, const std::function<void(uint64_t bytes)>& on_read);

  FrameRecorder& frames_;
  std::deque<Core> cores_;
  std::vector<std::string> names_;  // of the dumps
  uint64_t bytes_ = 0;
};

}  // namespace opstamp::dump
