#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/text.hpp"
#include "host/cli/decode.hpp"
#include "host/cli/interrupts.hpp"
#include "host/cli/progress.hpp"
#include "host/record/workload/steps.hpp"
#include "host/render/folder/our_files.hpp"
#include "sim/sim_device.hpp"

namespace opstamp::cli {
namespace fs = std::filesystem;
namespace {

SessionOptions session_options(const RunArguments& arguments, const Workload& workload) {
  SessionOptions options{
      {workload.profiler, arguments.max_cycles, &interrupted()}, arguments.audit, workload.max_kernel_bytes};
  options.explains = arguments.explains;
  options.dispatch.mode = arguments.dispatch == "slow" ? Dispatch::kSlow : Dispatch::kFast;
  options.dispatch.uses_program_cache = !arguments.no_program_cache;
  options.dispatch.records_dispatcher = workload.records_dispatcher;
  for (const std::string& text : arguments.injections) {
    const Injection& injection = options.injections.emplace_back(parse_injection(text));
    if (!workload.has_op(injection.op_id))
      throw Error(
          fmt::format("--inject {}: no step has that op id, or it is never launched on a device", text));
  }
  return options;
}

// A fault that would change nothing is a mistake.
void check_cache_faults(const SessionOptions& options, const std::set<OpId>& first_launches) {
  for (const Injection& injection : options.injections) {
    if (injection.fault != Fault::kUnpatchedCache) continue;
    const std::string flag = fmt::format("--inject unpatched-cache@{}", value_of(injection.op_id));
    if (options.dispatch.mode != Dispatch::kFast || !options.dispatch.uses_program_cache)
      throw Error(flag + " needs fast dispatch and the program cache");
    if (first_launches.contains(injection.op_id))
      throw Error(flag + ": that op is its program's first launch, so nothing is cached; name a repeat");
  }
}

std::vector<std::unique_ptr<Device>> make_devices(const RunArguments& arguments, const Workload& workload) {
  const CoreCoord waves_core{arguments.waves_core.at(0), arguments.waves_core.at(1)};
  if (waves_core.x >= workload.chip.grid_x || waves_core.y >= workload.chip.grid_y) {
    throw Error(fmt::format("--waves-core {},{} is outside the grid", waves_core.x, waves_core.y));
  }
  std::vector<std::unique_ptr<Device>> devices;
  for (uint32_t index = 0; index < workload.devices; ++index) {
    const ClockSetting& clock = workload.clocks[index];
    devices.push_back(sim::make_device(
        {workload.chip, arguments.seed + (uint64_t{index} << 32),
         arguments.start_cycle + clock.offset_ns * workload.chip.clock_mhz / 1000,
         index == 0 ? arguments.waves : "", waves_core, static_cast<double>(clock.drift_ppm),
         static_cast<uint32_t>(arguments.threads), workload.profiler.stamp == Stamp::kUnit}));
  }
  return devices;
}

Firmware read_firmware(const RunArguments& arguments, const Sdk& sdk, Stamp stamp) {
  const fs::path own = stamp == Stamp::kUnit ? sdk.unit_firmware() : sdk.firmware(!arguments.no_profile);
  Firmware firmware = Firmware::read(arguments.firmware.empty() ? own : arguments.firmware);
  if (firmware.has_profiler == arguments.no_profile) {
    throw Error(fmt::format(
        "{}: this firmware {} --no-profile", arguments.firmware.string(),
        firmware.has_profiler ? "has the profiler, so it cannot go with" : "has no profiler, so it needs"));
  }
  return firmware;
}

void check_waves_path(const RunArguments& arguments) {
  for (const std::string_view name : profile_folder().files) {
    if (is_same_place(arguments.waves, arguments.output.folder / name))
      throw Error(arguments.waves.string() + ": the profile has a file of that name; give --waves another");
  }
}

// All input is checked before the capture is opened.
fs::path record(const RunArguments& arguments, ProfileWriter& folder) {
  check_waves_path(arguments);
  sim::require_cpu(arguments.core);
  const Sdk sdk = Sdk::find();
  Workload workload = Workload::read(arguments.workload.empty() ? sdk.demo() : arguments.workload);
  workload.chip.cpu = arguments.core;
  workload.profiler.stamp = arguments.stamp_for(workload.profiler);
  SessionOptions options = session_options(arguments, workload);
  Firmware firmware = read_firmware(arguments, sdk, workload.profiler.stamp);
  KernelBuilder builder(sdk);
  check_cache_faults(options, check_workload(workload, builder, !arguments.no_profile));

  Progress progress;
  fs::path capture;
  std::optional<File> file;
  std::optional<Session> session;
  options.dispatch.on_poll = [&](uint64_t cycle) {
    progress.update([&] {
      return fmt::format("running: launch {} of {}, cycle {}",
                         grouped(std::min(session->launches(), session->finished_launches() + 1)),
                         grouped(workload.launches()), grouped(cycle));
    });
  };
  session.emplace(make_devices(arguments, workload), std::move(firmware), std::move(options), [&] {
    capture = folder.start_recording();
    file.emplace(File::create(capture));
    catch_interrupts();
    return [&](std::string_view bytes) { file->write(bytes); };
  });
  try {
    Queue queue(*session, builder, workload.queue);
    run_workload(workload, queue);
    session->finish();
    file->close();
  } catch (const Error& error) {
    throw Error(fmt::format(
        "{}\nThe capture is cut short. `opstamp decode {} -o DIR` reads it up to its last whole chunk.",
        error.what(), capture.string()));
  }
  return capture;
}

}  // namespace

int run(const RunArguments& arguments) {
  ProfileWriter folder(arguments.output.folder, std::array{arguments.workload, arguments.firmware});
  const fs::path capture = record(arguments, folder);
  try {
    return decode_into(folder, capture, arguments.output);
  } catch (const Error& error) {
    if (!fs::exists(capture)) throw;
    throw Error(fmt::format("{}\nThe run is not lost: `opstamp decode {} -o DIR` reads it.", error.what(),
                            capture.string()));
  }
}

}  // namespace opstamp::cli
