// The reader of graphs, and every query on what it accepts.
#include <opstamp/host.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace opstamp::graph;
  std::string json;
  try {
    const Graph graph = from_json({data, size});
    json = to_json(graph);
    render_operations(graph);
    render_listing(graph);
    render_levels(graph, 3);
    render_overview(graph);
    render_memory(graph);
    render_dot(graph);
  } catch (const opstamp::Error&) {
    // Refusal is an answer.
  }
  // What we write, we must read.
  if (!json.empty()) from_json(json);
  return 0;
}
