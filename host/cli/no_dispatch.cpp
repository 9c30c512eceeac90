// `opstamp run --no-dispatch`: a workload's graph and memory use, with no device.
#include <fmt/core.h>

#include "host/cli/commands.hpp"
#include "host/record/workload/steps.hpp"
#include "host/render/folder/output_folder.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/graph/graph_text.hpp"

namespace opstamp::cli {

int run_without_dispatch(const RunArguments& arguments) {
  const Sdk sdk = Sdk::find();
  const Workload workload = Workload::read(arguments.workload.empty() ? sdk.demo() : arguments.workload);
  const bool has_profiler = !arguments.no_profile;
  KernelBuilder builder(sdk);
  // A first pass finds any mistake, so that it leaves an earlier profile as it was.
  trace_workload(workload, builder, has_profiler, {});

  const std::filesystem::path& folder = arguments.output.folder;
  const std::filesystem::path capture = folder / kCaptureName;
  ensure_writable_folder(folder);
  CaptureWriter writer(file_sink(capture));
  remove_outputs(folder);
  const RunInfo info{workload.chip, workload.devices, workload.profiler, has_profiler};
  // Twice, as a Session does.
  writer.write(info);
  writer.write(info);
  trace_workload(workload, builder, has_profiler, [&](const GraphEvent& event) { writer.write(event); });
  writer.write(RunEnd{});
  writer.flush();

  const WrittenFolder result = write_folder(capture, folder);
  const bool has_graph = std::filesystem::exists(folder / kGraphName);
  fmt::print(
      "Nothing was dispatched, so there are no times, and nothing was checked to fit.\n{}\nWrote:\n  {}\n",
      has_graph ? graph::render_overview(load_graph(capture)) : "The workload has no ops.\n",
      capture.string());
  for (const std::filesystem::path& file : result.files) fmt::print("  {}\n", file.string());
  return result.profile.findings.ok() ? kClean : kFailed;
}

}  // namespace opstamp::cli
