// Tensors, and launches that use them, on top of a Session.
#pragma once

#include <functional>
#include <memory>

#include "host/record/ops/allocator.hpp"
#include "host/record/ops/graph_arguments.hpp"
#include "host/record/ops/recorder.hpp"
#include "host/record/ops/result_checker.hpp"
#include "host/record/runtime/kernel_builder.hpp"
#include "host/record/runtime/session.hpp"

namespace opstamp {

struct QueueOptions {
  bool record_transfers = false;  // each transfer is a data marker
  std::array<bool, kRiscs.size()> profile{true, true, true, true,
                                          true};  // where the library's kernels keep their markers
  std::function<void(const Program&)> on_launch;  // also when nothing is dispatched
};

// Every call throws Error, with nothing changed, if what it is given is invalid or does not fit.
// It must outlive its tensors.
class Queue {
 public:
  Queue(Session& session, KernelBuilder& builder, const QueueOptions& options = {});
  // Allocates, builds and checks as usual, and dispatches nothing.
  Queue(const Setup& setup, KernelBuilder& builder, const QueueOptions& options = {});
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  ~Queue();

  const Chip& chip() const { return setup_.chip; }
  bool is_dispatching() const {
    return session_ != nullptr && session_->outcome() == Outcome::kDone && !graph_.is_dry();
  }
  // Records every call below, and those of the op library. docs/graph.md.
  graph::Recorder& graph() { return graph_; }

  // Its contents are whatever the memory held.
  Tensor create(const std::string& name, const TensorConfig& config);
  void write(const Tensor& tensor, const Values& values);
  // Gives zeros if nothing is being dispatched.
  Values read(const Tensor& tensor, size_t device = 0);

  // Library ops take their ids from here, counting up from 1. kUntagged stays so.
  void set_next_id(OpId id) { next_id_ = id; }
  OpId take_id();

  // These two apply the options, and leave markers out if the firmware has no profiler.
  std::shared_ptr<const Kernel> build(KernelSource source);
  std::shared_ptr<const Kernel> build_from_library(const std::string& file, Risc risc);

  // The kernels see the outputs and then the inputs as their tensors.
  void launch(Program program, const TensorUse& use = {});
  // Reads the inputs, computes the output from them with the reference, and writes it.
  void run_on_host(const std::string& name, OpDetails details, const TensorUse& use);
  void signpost(const std::string& name);
  // Launches between these two are recorded, and do not run. The trace keeps their tensors. Returns its id.
  void begin_trace();
  uint32_t end_trace();
  void replay(uint32_t trace_id);
  // Waits for every launch so far, and for its check.
  void finish();

 private:
  struct Trace {
    std::vector<Program> programs;
    std::vector<TensorUse> uses;
    std::vector<TensorUse> undispatched_uses;  // only so that their tensors live as long as they would
    uint32_t session_id = 0;
  };

  Allocator& allocator_of(Memory memory) { return memory == Memory::kL1 ? l1_ : dram_; }
  TensorSpec complete(TensorConfig config) const;
  void refuse_in_trace(std::string_view what) const;
  // What create, launch and run_on_host do inside their calls in the graph.
  Tensor allocate(const std::string& name, TensorConfig config);
  Tensor create_without_memory(const std::string& name, const TensorConfig& config);
  void enqueue(Program program, const TensorUse& use);
  void compute_on_host(const std::string& name, OpDetails details, const TensorUse& use);
  void check_has_memory(const std::vector<Tensor>& tensors) const;

  graph::Recorder graph_;
  Setup setup_;
  Session* session_ = nullptr;
  KernelBuilder& builder_;
  QueueOptions options_;
  L1Layout layout_;
  Allocator l1_;
  Allocator dram_;
  OpId next_id_{1};
  uint64_t tensors_ = 0;
  std::optional<ResultChecker> checker_;
  std::optional<Trace> recording_;
  std::vector<Trace> traces_;
};

}  // namespace opstamp
