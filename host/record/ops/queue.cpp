#include "host/record/ops/queue.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace opstamp {
namespace {

constexpr uint32_t kDramAlignmentBytes = 32;

std::vector<TensorInfo> infos_of(const std::vector<Tensor>& tensors) {
  std::vector<TensorInfo> infos;
  infos.reserve(tensors.size());
  for (const Tensor& tensor : tensors) infos.push_back(tensor->info());
  return infos;
}

}  // namespace

Queue::Queue(const Setup& setup, KernelBuilder& builder, const QueueOptions& options)
    : setup_(setup),
      builder_(builder),
      options_(options),
      layout_(setup.profiler),
      l1_(layout_.programs_base(), kL1End),
      dram_(0, kDramBankBytes) {}

Queue::Queue(Session& session, KernelBuilder& builder, const QueueOptions& options)
    : Queue(session.setup(), builder, options) {
  session_ = &session;
  graph_.stream_to([&session](const GraphEvent& event) { session.record(event); });
  checker_.emplace(session);
}

Queue::~Queue() {
  try {
    finish();
  } catch (const Error&) {
    // The session has failed, and will call nothing of ours again.
  }
}

TensorSpec Queue::complete(TensorConfig config) const {
  TensorSpec& spec = config.spec;
  const auto last = [](uint32_t count) { return static_cast<uint16_t>(count - 1); };
  if (config.memory == Memory::kDram) {
    if (spec.scheme != Scheme::kInterleaved)
      throw Error("only interleaved tensors can be in DRAM; shard it in L1");
    spec.grid = {{{0, 0}, {last(dram_banks(chip())), 0}}};
    spec.memory_alignment_bytes = kDramAlignmentBytes;
    return spec;
  }
  if (spec.grid.empty()) spec.grid = {{{0, 0}, {last(chip().grid_x), last(chip().grid_y)}}};
  for (const CoreRange& range : spec.grid) check_in_grid(range.last, chip());
  return spec;
}

Tensor Queue::allocate(const std::string& name, TensorConfig config) {
  const Memory memory = config.memory;
  const std::string subject = fmt::format("tensor \"{}\"", name);
  Placement placement = at_place(subject, [&] { return Placement(complete(std::move(config))); });
  const uint64_t bytes = in_cache_lines(std::max<uint64_t>(placement.bytes_per_core(), 1));
  // Addresses must not depend on how far the devices have got.
  if (checker_ && checker_->holds_dropped_tensor()) finish();
  Allocator& allocator = allocator_of(memory);
  const std::optional<uint32_t> address = allocator.allocate(bytes);
  if (!address) {
    throw Error(fmt::format(
        "{} does not fit: it needs {} bytes {}, which is {} bytes over the largest free block of {}; other "
        "tensors hold {} bytes",
        subject, bytes, memory == Memory::kL1 ? "of L1 on each core" : "in each DRAM bank",
        bytes - allocator.largest_free_bytes(), allocator.largest_free_bytes(), allocator.used_bytes()));
  }
  if (session_ != nullptr && memory == Memory::kL1) session_->release_l1(*address);
  TensorInfo info{name, placement.spec(), memory, placement.padded_shape(), *address};
  return std::make_shared<DeviceTensor>(tensors_++, std::move(info), std::move(placement),
                                        [this, &allocator](const DeviceTensor& tensor) {
                                          allocator.free(tensor.info().address);
                                          graph_.record_free(graph_tensor(tensor));
                                        });
}

void Queue::write(const Tensor& tensor, const Values& values) {
  check_has_memory({tensor});
  if (values.size() != tensor->elements()) {
    throw Error(fmt::format("{} has {} elements, and was given {} values", describe(*tensor),
                            tensor->elements(), values.size()));
  }
  refuse_in_trace("a write from the host");
  finish();
  if (!is_dispatching()) return;
  for (size_t device = 0; device < setup_.devices; ++device) tensor->write(session_->device(device), values);
  tensor->copies.clear();
}

Values Queue::read(const Tensor& tensor, size_t device) {
  refuse_in_trace("a read by the host");
  finish();
  check_has_memory({tensor});
  return is_dispatching() ? tensor->read(session_->device(device), true) : Values(tensor->elements());
}

OpId Queue::take_id() {
  const OpId id = next_id_;
  if (id != OpId::kUntagged) next_id_ = OpId{value_of(id) + 1};
  return id;
}

std::shared_ptr<const Kernel> Queue::build(KernelSource source) {
  source.with_markers = source.with_markers && setup_.has_profiler;
  if (setup_.has_profiler && setup_.profiler.stamp == Stamp::kUnit)
    source.defines.emplace_back("OPSTAMP_STAMP_UNIT");
  if (options_.record_transfers) source.defines.emplace_back("OPSTAMP_RECORD_TRANSFERS=1");
  return builder_.build(source);
}

std::shared_ptr<const Kernel> Queue::build_from_library(const std::string& file, Risc risc) {
  return build({{builder_.sdk().root / "kernels" / file}, {}, options_.profile[index_of(risc)]});
}

void Queue::enqueue(Program program, const TensorUse& use) {
  program.details.inputs = infos_of(use.inputs);
  program.details.outputs = infos_of(use.outputs);
  for (const auto* tensors : {&use.outputs, &use.inputs}) {
    for (const Tensor& tensor : *tensors) program.tensors.push_back(tensor->page_table());
  }
  program.l1_limit = l1_.lowest_used();
  layout_.place(program, setup_.max_kernel_bytes);
  if (options_.on_launch && !recording_) options_.on_launch(program);
  if (recording_) {
    recording_->programs.push_back(std::move(program));
    recording_->uses.push_back(use);
  } else if (is_dispatching()) {
    checker_->prepare(program, use);
    session_->launch(program, checker_->expect(program, use));
  }
}

void Queue::refuse_in_trace(std::string_view what) const {
  if (recording_) throw Error(fmt::format("a trace holds only launches, so it cannot have {}", what));
}

void Queue::begin_trace() {
  refuse_in_trace("another trace");
  recording_ = Trace{};
}

uint32_t Queue::end_trace() {
  if (!recording_) throw Error("no trace is being recorded");
  if (session_ != nullptr) recording_->session_id = session_->record_trace(recording_->programs);
  traces_.push_back(*std::exchange(recording_, std::nullopt));
  return traces_.size();
}

void Queue::replay(uint32_t trace_id) {
  refuse_in_trace("a replay");
  if (trace_id == 0 || trace_id > traces_.size()) throw Error(fmt::format("there is no trace {}", trace_id));
  Trace& trace = traces_[trace_id - 1];
  if (graph_.is_dry()) return;
  for (Program& program : trace.programs) {
    program.l1_limit = l1_.lowest_used();
    layout_.place(program, setup_.max_kernel_bytes);
    if (options_.on_launch) options_.on_launch(program);
  }
  if (!is_dispatching()) return;
  std::vector<Session::OnDone> on_done;
  on_done.reserve(trace.programs.size());
  for (size_t i = 0; i < trace.programs.size(); ++i) checker_->prepare(trace.programs[i], trace.uses[i]);
  for (size_t i = 0; i < trace.programs.size(); ++i)
    on_done.push_back(checker_->expect(trace.programs[i], trace.uses[i]));
  session_->replay(trace.session_id, on_done, l1_.lowest_used());
}

void Queue::compute_on_host(const std::string& name, OpDetails details, const TensorUse& use) {
  refuse_in_trace("a host op");
  details.inputs = infos_of(use.inputs);
  details.outputs = infos_of(use.outputs);
  const OpId id = take_id();
  if (!is_dispatching()) return;
  session_->run_on_host(id, name, std::move(details), [&] {
    for (const Tensor& input : use.inputs) input->copies.resize(setup_.devices);
    for (size_t device = 0; device < setup_.devices; ++device) {
      for (const Tensor& input : use.inputs) input->copies[device] = read(input, device);
      use.outputs.front()->write(session_->device(device), use.reference(use.input_values(device)));
    }
    use.outputs.front()->copies.clear();
  });
}

void Queue::finish() {
  if (session_ != nullptr) session_->synchronise();
}

void Queue::signpost(const std::string& name) {
  refuse_in_trace("a signpost");
  if (session_ != nullptr && !graph_.is_dry()) session_->signpost(name);
}

}  // namespace opstamp
