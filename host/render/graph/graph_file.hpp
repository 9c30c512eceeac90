// The op graph of a capture: to graph.json while decoding, or into memory for queries.
#pragma once

#include <filesystem>
#include <optional>

#include "host/base/files.hpp"
#include "host/base/graph/builder.hpp"
#include "host/store/store.hpp"

namespace opstamp {

inline constexpr std::string_view kGraphName = "graph.json";

// A node's edges are known only at the end, so the rest of its text waits in a file, not in memory.
class GraphJson final : public Fold {
 public:
  explicit GraphJson(std::filesystem::path path) : path_(std::move(path)) {}

  void graph_event(const GraphEvent& event) override;

  bool is_empty() const { return !heads_.has_value(); }
  void commit(const Profile& profile, const Ops& ops);

 private:
  void set_aside(size_t least_bytes);

  std::filesystem::path path_;
  graph::Builder builder_;
  std::optional<TemporaryFolder> scratch_;
  std::optional<File> heads_;
  std::string pending_;
  graph::Counter next_ = 0;
};

// `input` is an output folder, a capture or a graph's JSON. Throws Error, naming the file.
graph::Graph load_graph(std::filesystem::path input);

// Why the graph may lack calls, or empty if its capture was whole.
std::string_view incompleteness_of(const graph::Graph& graph);

}  // namespace opstamp
