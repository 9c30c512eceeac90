// The calls of a Queue that its graph records.
#include <fmt/core.h>

#include "host/record/ops/queue.hpp"

namespace opstamp {
namespace {

GraphEvent program_event(const Program& program, const Chip& chip, std::optional<uint32_t> base) {
  GraphEvent event{.type = GraphEvent::Type::kProgram,
                   .cores = graph::ranges_of(program.cores.empty() ? cores_of(chip) : program.cores)};
  uint64_t offset = 0;
  for (const CircularBufferSpec& buffer : program.circular_buffers) {
    const uint64_t bytes = uint64_t{buffer.page_bytes} * buffer.pages;
    if (bytes != 0)
      event.circular_buffers.push_back({base ? static_cast<uint32_t>(*base + offset) : 0, bytes});
    offset += in_cache_lines(bytes);
  }
  return event;
}

}  // namespace

GraphTensor graph_tensor(const DeviceTensor& tensor) {
  const Placement& placement = tensor.placement();
  return {.id = tensor.id(),
          .info = tensor.info(),
          .shard_shape = placement.shard_shape().value_or(Shape{}),
          .bytes = placement.num_pages() * placement.page_bytes(),
          .page_bytes = placement.page_bytes(),
          .bytes_per_core = placement.bytes_per_core(),
          .cores = graph::ranges_of(placement.cores()),
          .has_memory = tensor.has_memory};
}

void Queue::check_has_memory(const std::vector<Tensor>& tensors) const {
  for (const Tensor& tensor : tensors) {
    if (tensor->has_memory || graph_.is_dry()) continue;
    throw Error(fmt::format("{} was made in a no-dispatch capture, so it has no memory; create it again",
                            describe(*tensor)));
  }
}

Tensor Queue::create_without_memory(const std::string& name, const TensorConfig& config) {
  Placement placement =
      at_place(fmt::format("tensor \"{}\"", name), [&] { return Placement(complete(config)); });
  TensorInfo info{name, placement.spec(), config.memory, placement.padded_shape(), 0};
  Tensor tensor = std::make_shared<DeviceTensor>(
      tensors_++, std::move(info), std::move(placement),
      [this](const DeviceTensor& freed) { graph_.record_free(graph_tensor(freed)); });
  tensor->has_memory = false;
  return tensor;
}

Tensor Queue::create(const std::string& name, const TensorConfig& config) {
  return graph_.call(
      "create_device_tensor", {{"name", name}, {"spec", config.spec}, {"memory", config.memory}}, [&] {
        Tensor tensor = graph_.is_dry() ? create_without_memory(name, config) : allocate(name, config);
        graph_.record({.type = GraphEvent::Type::kAllocate, .tensors = {graph_tensor(*tensor)}});
        return tensor;
      });
}

void Queue::launch(Program program, const TensorUse& use) {
  const auto body = [&] {
    check_has_memory(use.inputs);
    check_has_memory(use.outputs);
    const bool is_dry = graph_.is_dry();
    for (const CoreCoord core : program.cores) check_in_grid(core, chip());
    graph_.record(
        program_event(program, chip(), is_dry ? std::nullopt : std::optional(layout_.programs_base())));
    const auto launches = [this] { return session_ == nullptr ? 0 : session_->launches(); };
    const uint32_t before = launches();
    const OpId id = program.op_id;
    if (!is_dry) enqueue(std::move(program), use);
    if (is_dry && recording_) recording_->undispatched_uses.push_back(use);
    graph_.record(
        {.type = GraphEvent::Type::kLaunch, .op_id = id, .serial = launches() == before ? 0 : launches()});
    return use.outputs;
  };
  graph_.call(program.name,
              {{"inputs", use.inputs},
               {"attributes", program.details.attributes},
               {"kernels", program.kernels},
               {"cores", graph::ranges_of(program.cores.empty() ? cores_of(chip()) : program.cores)},
               {"args", program.args},
               {"circular_buffers", program.circular_buffers},
               {"semaphores", program.semaphores}},
              body);
}

void Queue::run_on_host(const std::string& name, OpDetails details, const TensorUse& use) {
  graph_.call(name, {{"inputs", use.inputs}, {"attributes", details.attributes}}, [&] {
    check_has_memory(use.inputs);
    check_has_memory(use.outputs);
    const OpId id = next_id_;
    compute_on_host(name, std::move(details), use);
    graph_.record({.type = GraphEvent::Type::kHostOp, .op_id = id});
    return use.outputs;
  });
}

}  // namespace opstamp
