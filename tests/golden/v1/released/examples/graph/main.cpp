// Finds what a layer would take of L1, with no device, and records it as one call with an argument of our own
// type.
#include <fmt/core.h>

#include <opstamp/host.hpp>

namespace {

using namespace opstamp;

struct LayerOptions {
  int32_t shift = 0;
};

void graph_fields(const LayerOptions& options, graph::Fields& field) { field("shift", options.shift); }

Tensor layer(Queue& queue, const Tensor& x, const Tensor& weights, const LayerOptions& options) {
  return queue.graph().call("layer", {{"x", x}, {"weights", weights}, {"options", options}}, [&] {
    return ops::unary(queue, ops::Function::kShiftRight, ops::matmul(queue, x, weights), options.shift);
  });
}

}  // namespace

int main() {
  try {
    KernelBuilder builder(Sdk::find());
    Queue queue(Setup{}, builder);
    queue.graph().begin_capture(graph::RunMode::kNoDispatch);
    const Tensor x = queue.create("x", {{.shape = {4096, 1024}, .grid = {}}, Memory::kL1});
    const Tensor weights = queue.create("weights", {{.shape = {1024, 64}}});
    layer(queue, x, weights, {.shift = 2});
    const graph::Graph nodes = queue.graph().end_capture();
    fmt::print("{}\n{}", graph::render_operations(nodes), graph::render_memory(nodes));
    return 0;
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 2;
  }
}
