#include "host/ops/queue.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace opstamp {
namespace {

constexpr uint32_t kDramAlignmentBytes = 32;

std::vector<TensorInfo> infos_of(const std::vector<Tensor>& tensors) {
  std::vector<TensorInfo> infos;
  infos.reserve(tensors.size());
  for (const Tensor& tensor : tensors) infos.push_back(tensor->info());
  return infos;
}

std::vector<const Values*> copies_of(const std::vector<Tensor>& tensors, size_t device) {
  std::vector<const Values*> copies;
  copies.reserve(tensors.size());
  for (const Tensor& tensor : tensors) copies.push_back(&tensor->copies.at(device));
  return copies;
}

// Empty if there is none.
std::string describe_difference(const DeviceTensor& tensor, const Values& expected, const Values& actual) {
  const auto first = std::ranges::mismatch(expected, actual);
  if (first.in1 == expected.end()) return "";
  uint64_t wrong = 0;
  for (size_t i = 0; i < expected.size(); ++i) wrong += expected[i] != actual[i] ? 1 : 0;
  Shape index(tensor.shape().size());
  uint64_t rest = first.in1 - expected.begin();
  for (size_t axis = index.size(); axis-- > 0; rest /= tensor.shape()[axis])
    index[axis] = rest % tensor.shape()[axis];
  return fmt::format(
      "{} of the {} elements of {} differ from the host's computation; the first is [{}], which is {} and "
      "should be {}",
      wrong, expected.size(), describe(tensor), fmt::join(index, ", "), *first.in2, *first.in1);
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
  Allocator& allocator = allocator_of(memory);
  const std::optional<uint32_t> address = allocator.allocate(bytes);
  if (!address) {
    throw Error(fmt::format(
        "{} does not fit: it needs {} bytes {}, which is {} bytes over the largest free block of {}; other "
        "tensors hold {} bytes",
        subject, bytes, memory == Memory::kL1 ? "of L1 on each core" : "in each DRAM bank",
        bytes - allocator.largest_free_bytes(), allocator.largest_free_bytes(), allocator.used_bytes()));
  }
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
  if (!is_dispatching()) return;
  for (size_t device = 0; device < setup_.devices; ++device) tensor->write(session_->device(device), values);
  tensor->copies.clear();
}

Values Queue::read(const Tensor& tensor, size_t device) {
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
  if (options_.record_transfers) source.defines.emplace_back("OPSTAMP_RECORD_TRANSFERS=1");
  return builder_.build(source);
}

std::shared_ptr<const Kernel> Queue::build_from_library(const std::string& file, Risc risc) {
  return build({{builder_.sdk().root / "kernels" / file}, {}, options_.profile[index_of(risc)]});
}

void Queue::refresh(DeviceTensor& tensor) {
  tensor.copies.clear();
  for (size_t device = 0; device < setup_.devices; ++device)
    tensor.copies.push_back(tensor.read(session_->device(device), false));
}

// The reference starts from what the inputs really held, so one wrong result does not condemn the next.
void Queue::check(uint32_t serial, const Program& program, const TensorUse& use) {
  DeviceTensor& output = *use.outputs.front();
  std::vector<Values> expected;
  for (size_t device = 0; device < setup_.devices; ++device)
    expected.push_back(use.reference(copies_of(use.inputs, device)));
  refresh(output);
  for (size_t device = 0; device < setup_.devices; ++device) {
    session_->record(ResultCheck{serial, program.op_id, static_cast<uint16_t>(device),
                                 describe_difference(output, expected[device], output.copies[device])});
  }
}

void Queue::enqueue(Program program, const TensorUse& use) {
  program.details.inputs = infos_of(use.inputs);
  program.details.outputs = infos_of(use.outputs);
  for (const auto* tensors : {&use.outputs, &use.inputs}) {
    for (const Tensor& tensor : *tensors) program.tensors.push_back(tensor->page_table());
  }
  program.l1_limit = l1_.lowest_used();
  layout_.place(program, setup_.max_kernel_bytes);
  if (!is_dispatching()) return;
  for (const Tensor& input : use.inputs) {
    if (use.reference && input->copies.empty()) refresh(*input);
  }
  session_->launch(program, [=, this](uint32_t serial) {
    if (use.reference) return check(serial, program, use);
    for (const Tensor& output : use.outputs) output->copies.clear();
    for (const Tensor& input : use.inputs) {
      if (use.may_write_inputs) input->copies.clear();
    }
  });
}

void Queue::compute_on_host(const std::string& name, OpDetails details, const TensorUse& use) {
  details.inputs = infos_of(use.inputs);
  details.outputs = infos_of(use.outputs);
  const OpId id = take_id();
  if (!is_dispatching()) return;
  session_->run_on_host(id, name, std::move(details), [&] {
    for (const Tensor& input : use.inputs) input->copies.resize(setup_.devices);
    for (size_t device = 0; device < setup_.devices; ++device) {
      for (const Tensor& input : use.inputs) input->copies[device] = read(input, device);
      use.outputs.front()->write(session_->device(device), use.reference(copies_of(use.inputs, device)));
    }
    use.outputs.front()->copies.clear();
  });
}

void Queue::finish() {
  if (session_ != nullptr) session_->synchronise();
}

void Queue::signpost(const std::string& name) {
  if (session_ != nullptr && !graph_.is_dry()) session_->signpost(name);
}

}  // namespace opstamp
