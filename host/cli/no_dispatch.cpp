// `opstamp run --no-dispatch`: a workload's graph and memory use, with no device.
#include <fmt/core.h>

#include "host/cli/commands.hpp"
#include "host/cli/console.hpp"
#include "host/record/workload/steps.hpp"
#include "host/render/folder/profile_writer.hpp"
#include "host/render/graph/graph_file.hpp"
#include "host/render/graph/graph_text.hpp"

namespace opstamp::cli {

int run_without_dispatch(const RunArguments& arguments) {
  const Sdk sdk = Sdk::find();
  const std::filesystem::path source = arguments.workload.empty() ? sdk.demo() : arguments.workload;
  ProfileWriter folder(arguments.output.folder, std::array{source});
  Workload workload = Workload::read(source);
  workload.profiler.stamp = arguments.stamp_for(workload.profiler);
  const bool has_profiler = !arguments.no_profile;
  KernelBuilder builder(sdk);
  AtomicFile capture(folder.staged_capture());
  CaptureWriter writer([&](std::string_view bytes) { capture.write(bytes); });
  const RunInfo info{workload.chip, workload.devices, workload.profiler, has_profiler};
  // Twice, as a Session does.
  writer.write(info);
  writer.write(info);
  trace_workload(workload, builder, has_profiler, [&](const GraphEvent& event) { writer.write(event); });
  writer.write(RunEnd{});
  writer.flush();
  capture.commit();

  const WrittenFolder result = folder.write(folder.staged_capture(), {});
  const bool has_graph = std::filesystem::exists(arguments.output.folder / kGraphName);
  print_summary(fmt::format(
      "Nothing was dispatched, so there are no times, and nothing was checked to fit.\n{}\n{}",
      has_graph ? graph::render_overview(load_graph(result.files.front())) : "The workload has no ops.\n",
      list_of_written(result.files)));
  return result.profile.findings.ok() ? kClean : kFailed;
}

}  // namespace opstamp::cli
