#include "host/render/graph/graph_file.hpp"

#include <algorithm>
#include <fstream>
#include <utility>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/manifest.hpp"
#include "host/ingest/graph/json_reader.hpp"
#include "host/ingest/load.hpp"
#include "host/ingest/pages/capture_reader.hpp"
#include "host/render/graph/json_writer.hpp"

namespace opstamp {
namespace {

constexpr size_t kGraphBlockBytes = 256 << 10;
constexpr uint64_t kMaxGraphJsonBytes = uint64_t{1} << 30;
constexpr std::string_view kHeadsName = "nodes";
constexpr const char* kIncompleteParam = "incomplete";

std::vector<graph::LaunchTime> launch_times(const Ops& ops) {
  std::vector<graph::LaunchTime> times;
  for (size_t row = 0; row < ops.size(); ++row) {
    if (const std::optional<double> ns = ops.kernel_ns[row])
      times.push_back(
          {ops.serial.or_zero(row), static_cast<OpId>(ops.op_id.or_zero(row)), static_cast<uint64_t>(*ns)});
  }
  // Of each launch, the slowest device comes first and is kept.
  const auto launch = [](const graph::LaunchTime& time) { return std::pair(time.serial, time.op_id); };
  std::ranges::sort(times, {}, [&](const auto& time) { return std::pair(launch(time), ~time.kernel_ns); });
  const auto same_launch = [&](const auto& a, const auto& b) { return launch(a) == launch(b); };
  times.erase(std::unique(times.begin(), times.end(), same_launch), times.end());
  return times;
}

void end_graph(graph::Builder& builder, const Profile& profile, const Ops& ops) {
  std::vector<Attribute> params;
  if (profile.findings.count(FindingKind::kCorruptData) != 0) {
    params.push_back({kIncompleteParam, "the capture is damaged"});
  } else if (profile.findings.count(FindingKind::kTruncated) != 0) {
    params.push_back({kIncompleteParam, "the run was cut short"});
  }
  builder.end(std::move(params));
  builder.add_times(launch_times(ops));
}

graph::Graph graph_in_capture(const std::filesystem::path& path) {
  struct Collector final : Fold {
    void graph_event(const GraphEvent& event) override { builder.add(event); }
    graph::Builder builder;
  } collector;
  Store store({.folds = {&collector}});
  CaptureReader reader(file_source(path), path.string());
  read_capture(reader, path.string(), store, {.audits = false});
  if (collector.builder.size() == 1) throw Error(path.string() + ": this capture holds no op graph");
  end_graph(collector.builder, store.profile, store.ops);
  return collector.builder.take_graph();
}

bool starts_as_capture(const std::filesystem::path& path) {
  std::error_code error;
  // A pipe can be read only once.
  if (!std::filesystem::is_regular_file(path, error)) return false;
  return read_start(path, kCaptureMagic.size()) == kCaptureMagic || path.extension() == ".opstamp";
}

}  // namespace

void GraphJson::graph_event(const GraphEvent& event) {
  if (!heads_) heads_.emplace(File::create(scratch_.emplace(path_.parent_path()) / kHeadsName));
  builder_.add(event);
  set_aside(kGraphBlockBytes);
}

void GraphJson::set_aside(size_t least_bytes) {
  for (const graph::Node& node : builder_.take_nodes())
    pending_.append(graph::json_head(next_++, node)) += '\n';
  if (pending_.size() < least_bytes) return;
  heads_->write(pending_);
  pending_.clear();
}

void GraphJson::commit(const Profile& profile, const Ops& ops) {
  end_graph(builder_, profile, ops);
  set_aside(0);
  std::ifstream heads(*scratch_ / kHeadsName, std::ios::binary);
  AtomicFile file(path_);
  std::string text = "[";
  std::string head;
  for (graph::Counter counter = 0; counter < next_; ++counter) {
    if (!std::getline(heads, head)) throw Error(path_.string() + ": cannot read its temporary file back");
    graph::Node node;
    builder_.complete(counter, node);
    text.append(counter == 0 ? "\n" : ",\n").append(head).append(graph::json_tail(node));
    if (text.size() < kGraphBlockBytes) continue;
    file.write(text);
    text.clear();
  }
  file.write(text + "\n]\n");
  file.commit();
}

graph::Graph load_graph(std::filesystem::path input) {
  std::error_code error;
  if (std::filesystem::is_directory(input, error)) {
    refuse_mixed_folder(input);
    const bool has_json = std::filesystem::exists(input / kGraphName, error);
    if (!has_json && !std::filesystem::exists(input / kCaptureName, error))
      throw Error(input.string() + ": this folder holds neither graph.json nor capture.opstamp");
    input /= has_json ? kGraphName : kCaptureName;
  }
  if (starts_as_capture(input)) return graph_in_capture(input);
  const std::string text = read_text_file(input, kMaxGraphJsonBytes);
  return at_place(input.string(), [&] { return graph::from_json(text); });
}

std::string_view incompleteness_of(const graph::Graph& graph) {
  return graph.empty() ? "" : graph.back().param(kIncompleteParam);
}

}  // namespace opstamp
