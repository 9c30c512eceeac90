#include "host/record/workload/steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "host/base/text.hpp"
#include "host/record/ops/ops.hpp"
#include "host/record/runtime/program_hash.hpp"

namespace opstamp {
namespace {

// Random values are from -8 to 7, and follow from the tensor's name alone.
Values values_for(const TensorDeclaration& declared, uint64_t count) {
  Values values(count, declared.constant);
  if (declared.fill == Fill::kIndex) std::iota(values.begin(), values.end(), 0);
  if (declared.fill == Fill::kRandom) {
    std::seed_seq seed(declared.name.begin(), declared.name.end());
    std::mt19937 random(seed);
    for (int32_t& value : values) value = static_cast<int32_t>(random() % 16) - 8;
  }
  return values;
}

class StepRunner {
 public:
  StepRunner(const Workload& workload, Queue& queue, bool repeats)
      : workload_(workload), queue_(queue), repeats_(repeats), was_dispatching_(queue.is_dispatching()) {}

  void run() {
    create_inputs();
    for (const Step& step : workload_.steps) {
      if (!has_stopped()) std::visit(*this, step);
    }
    queue_.finish();
  }

  void operator()(const SignpostStep& step) { queue_.signpost(step.name); }

  void operator()(const FreeStep& step) {
    for (const std::string& name : step.tensors) {
      at_place(step.place, [&] { tensor(name); });
      tensors_.erase(name);
    }
  }

  void operator()(const TraceStep& step) {
    if (step.action == TraceStep::Action::kBegin) return queue_.begin_trace();
    if (step.action == TraceStep::Action::kEnd) {
      traces_[step.name] = queue_.end_trace();
      return;
    }
    for (uint32_t replays = 0; replays < (repeats_ ? step.repeat : 1) && !has_stopped(); ++replays) {
      at_place(step.place, [&] { queue_.replay(traces_.at(step.name)); });
    }
  }

  void operator()(const LaunchStep& step) {
    const std::string* place = &step.place;
    const Program program = step.call ? Program{} : program_of(step, place);
    for (uint32_t repetition = 0; repetition < (repeats_ ? step.repeat : 1) && !has_stopped(); ++repetition) {
      queue_.set_next_id(step.id_of(repetition));
      at_place(*place,
               [&] { step.call ? call_library(*step.call, step.cores) : launch(program, step.tensors); });
    }
  }

 private:
  bool has_stopped() const { return was_dispatching_ && !queue_.is_dispatching(); }

  const TensorDeclaration* declaration_of(const std::string& name) const {
    const auto found = std::ranges::find(workload_.tensors, name, &TensorDeclaration::name);
    return found == workload_.tensors.end() ? nullptr : &*found;
  }

  // Before the first step, so that uploads do not show as gaps between ops.
  void create_inputs() {
    std::set<std::string> seen;
    std::set<std::string> made_by_ops;
    for (const Step& any : workload_.steps) {
      const auto* step = std::get_if<LaunchStep>(&any);
      if (step == nullptr) continue;
      const std::vector<std::string>& inputs = step->call ? step->call->inputs : step->tensors;
      seen.insert(inputs.begin(), inputs.end());
      if (step->call && seen.insert(step->call->output).second) made_by_ops.insert(step->call->output);
    }
    for (const TensorDeclaration& declared : workload_.tensors) {
      if (made_by_ops.contains(declared.name)) continue;
      at_place(declared.place, [&] {
        if (!declared.has_shape)
          throw Error(fmt::format("tensor \"{}\" needs a shape, since no op makes it before it is used",
                                  declared.name));
        const Tensor& made = tensors_[declared.name] = queue_.create(declared.name, declared.config);
        if (declared.fill != Fill::kNone && queue_.is_dispatching())
          queue_.write(made, values_for(declared, made->elements()));
      });
    }
  }

  const Tensor& tensor(const std::string& name) const {
    if (const auto found = tensors_.find(name); found != tensors_.end()) return found->second;
    std::vector<std::string_view> names;
    names.reserve(tensors_.size());
    for (const auto& [known, unused] : tensors_) names.push_back(known);
    throw Error(fmt::format("there is no tensor \"{}\" at this step{}", name, suggestion(name, names)));
  }

  // If it then does not fit, the largest kernel's line is the one to blame.
  Program program_of(const LaunchStep& step, const std::string*& place) {
    Program program{.name = step.name,
                    .cores = step.cores,
                    .args = step.args,
                    .circular_buffers = step.circular_buffers,
                    .semaphores = step.semaphores};
    uint64_t largest_bytes = 0;
    for (const Risc risc : kRiscs) {
      const std::optional<StepKernel>& source = step.kernels[index_of(risc)];
      if (!source) continue;
      const auto& kernel = program.kernels[index_of(risc)] =
          at_place(source->place, [&] { return queue_.build(source->source); });
      if (kernel->l1_bytes > largest_bytes) place = &source->place;
      largest_bytes = std::max(largest_bytes, kernel->l1_bytes);
    }
    return program;
  }

  void launch(Program program, const std::vector<std::string>& names) {
    TensorUse use{.may_write_inputs = true};
    for (const std::string& name : names) use.inputs.push_back(tensor(name));
    program.op_id = queue_.take_id();
    queue_.launch(std::move(program), use);
  }

  Tensor result_of(const LibraryCall& call, const ops::Output& output) {
    using ops::Function;
    const Tensor& first = tensor(call.inputs.front());
    const Tensor& last = tensor(call.inputs.back());
    switch (call.op) {
      case LibraryOp::kMatmul: return ops::matmul(queue_, first, last, output);
      case LibraryOp::kReduceSum: return ops::reduce(queue_, Function::kAdd, first, call.dim, output);
      case LibraryOp::kReduceMax: return ops::reduce(queue_, Function::kMaximum, first, call.dim, output);
      case LibraryOp::kReduceMin: return ops::reduce(queue_, Function::kMinimum, first, call.dim, output);
      case LibraryOp::kTranspose: return ops::transpose(queue_, first, output);
      case LibraryOp::kReshard: return ops::reshard(queue_, first, output);
      case LibraryOp::kArgmax: return ops::argmax(queue_, first, output);
      case LibraryOp::kElementwise: break;
    }
    return call.inputs.size() == 2 ? ops::binary(queue_, call.function, first, last, output)
                                   : ops::unary(queue_, call.function, first, call.scalar, output);
  }

  void call_library(const LibraryCall& call, const std::vector<CoreCoord>& cores) {
    ops::Output output{.name = call.output, .cores = cores};
    if (const auto existing = tensors_.find(call.output); existing != tensors_.end())
      output.into = existing->second;
    if (const TensorDeclaration* declared = declaration_of(call.output)) output.config = declared->config;
    Tensor result = result_of(call, output);
    tensors_[call.output] = std::move(result);
  }

  const Workload& workload_;
  Queue& queue_;
  bool repeats_;
  bool was_dispatching_;
  std::map<std::string, Tensor> tensors_;
  std::map<std::string, uint32_t> traces_;
};

}  // namespace

std::set<OpId> check_workload(const Workload& workload, KernelBuilder& builder, bool has_profiler) {
  std::set<uint64_t> hashes;
  std::set<OpId> first_launches;
  QueueOptions options = workload.queue;
  options.on_launch = [&](const Program& program) {
    if (hashes.insert(program_hash(program, workload.chip)).second) first_launches.insert(program.op_id);
  };
  Queue queue({workload.chip, workload.devices, workload.profiler, has_profiler, workload.max_kernel_bytes},
              builder, options);
  StepRunner(workload, queue, false).run();
  return first_launches;
}

void trace_workload(const Workload& workload, KernelBuilder& builder, bool has_profiler,
                    graph::EventSink sink) {
  Queue queue({workload.chip, workload.devices, workload.profiler, has_profiler, workload.max_kernel_bytes},
              builder, workload.queue);
  queue.graph().stream_to(std::move(sink), graph::RunMode::kNoDispatch);
  StepRunner(workload, queue, true).run();
}

void run_workload(const Workload& workload, Queue& queue) { StepRunner(workload, queue, true).run(); }

}  // namespace opstamp
