// The `waits` table, and all else that ties an op's RISCs together: each kernel's steps. They stay packed,
// and all but the first few wait in a temporary file.
#pragma once

#include <map>

#include "host/base/files.hpp"
#include "host/base/steps.hpp"
#include "host/store/code_profile.hpp"

namespace opstamp {

class WaitGraph {
 public:
  // Where some work was done. From markers, only the zones and the innermost one's line are known.
  struct Place {
    std::vector<std::string> functions;  // these two are from the outermost
    std::vector<std::string> zones;
    // The innermost function that a user could change, and its line.
    std::string function;
    std::string file;
    uint32_t line = 0;
    bool is_profiler = false;

    // "norm.cpp:4", without its folders, or nothing.
    std::string short_line() const;
  };
  struct Batch {
    uint64_t offset = 0;
    uint64_t first_cycle = 0;
    uint32_t bytes = 0;
  };
  // One RISC's kernel. It has at least one step.
  struct Run {
    RiscAddress where;
    std::vector<Batch> batches;
    uint64_t end_cycle = 0;  // of its last step
    bool has_ended = false;

    uint64_t begin_cycle() const { return batches.front().first_cycle; }
  };
  // One launch on one device.
  struct Op {
    std::vector<Run> runs;  // row by row, which is the order in which the network takes commands
    std::vector<uint32_t> buffer_pages;
    uint64_t steps = 0;
    bool is_from_markers = false;
    bool has_loss = false;  // of steps, or of markers

    std::optional<size_t> find(CoreCoord core, Risc risc) const;
    uint64_t begin_cycle() const;
    uint64_t end_cycle() const;
    bool has_ended() const;
  };

  // A batch that does not follow its run's last is dropped. So is a malformed one, and this returns its
  // fault.
  std::optional<std::string> add(const StepBatch& batch, const Chip& chip);
  void set_places(std::span<const CodePlace> places, const CodeProfile& code);
  // For markers. Its number is none of a capture's.
  uint32_t add_place(Place place);
  Op& op(uint32_t serial, uint16_t device) { return ops_[{serial, device}]; }

  const Op* find(uint32_t serial, uint16_t device) const;
  // An empty one if there is none.
  const Place& place(uint32_t number) const;
  const std::map<uint32_t, Place>& places() const { return places_; }
  void read(const Batch& batch, std::vector<RiscStep>& steps) const;

  RunInfo info;  // for the chip, and the names of tracks
  bool is_input_damaged = false;
  std::vector<std::string> keys;  // by a kKey's index: "queue 3"

 private:
  static constexpr size_t kResidentBytes = 4 << 20;

  uint64_t keep(std::string_view bytes);

  std::map<std::pair<uint32_t, uint16_t>, Op> ops_;
  std::map<uint32_t, Place> places_;
  uint32_t added_places_ = 0;
  std::string resident_;
  uint64_t file_bytes_ = 0;
  ScratchFile file_{"keep a long profile's waits"};
  std::vector<RiscStep> checked_;
};

// Goes through a run's steps in either direction, with one batch in memory.
class StepCursor {
 public:
  // It starts at the first step. The arguments must outlast it.
  StepCursor(const WaitGraph& graph, const WaitGraph::Run& run) : graph_(&graph), run_(&run) {}

  // Null once it has left either end. It lasts until the cursor moves.
  const RiscStep* step();
  void next();
  void previous();
  // To the last step that begins no later than that.
  void go_back_to(uint64_t cycle);
  void go_to_last() { std::tie(batch_, place_) = std::pair(run_->batches.size() - 1, kLast); }

 private:
  static constexpr size_t kLast = SIZE_MAX;

  const WaitGraph* graph_;
  const WaitGraph::Run* run_;
  std::vector<RiscStep> steps_;
  size_t loaded_ = SIZE_MAX;
  size_t batch_ = 0;
  size_t place_ = 0;
};

void each_step(const WaitGraph& graph, const WaitGraph::Run& run, auto visit) {
  for (StepCursor cursor(graph, run); cursor.step() != nullptr; cursor.next()) visit(*cursor.step());
}

}  // namespace opstamp
