#include "host/runtime/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/model/error.hpp"
#include "host/runtime/resources.hpp"

namespace opstamp {

Session::Session(std::vector<std::unique_ptr<Device>> devices, Firmware firmware, SessionOptions options,
                 const std::function<ByteSink()>& open_capture)
    : firmware_(std::move(firmware)),
      options_(std::move(options)),
      layout_(options_.dispatch.profiler),
      capture_([this](std::string_view bytes) { sink_(bytes); }),
      devices_(std::move(devices)) {
  if (devices_.empty() || devices_.size() > kMaxDevices)
    throw Error(fmt::format("a session takes 1 to {} devices", kMaxDevices));
  if (options_.audit && !firmware_.has_profiler)
    throw Error("there is nothing to audit without the profiler");
  const bool needs_trace = options_.audit || !firmware_.has_profiler;
  if (needs_trace && !firmware_.elf)
    throw Error("reading the retire trace needs the firmware's .elf beside its image");
  for (const auto& device : devices_) {
    const auto index = static_cast<uint16_t>(dispatchers_.size());
    if (needs_trace) witnesses_.push_back(std::make_unique<Witness>(index, device->chip(), *firmware_.elf));
    dispatchers_.push_back(std::make_unique<Dispatcher>(*device, index, firmware_, options_.dispatch,
                                                        capture_,
                                                        needs_trace ? witnesses_.back().get() : nullptr));
  }
  sink_ = open_capture();
  const RunInfo run{devices_.front()->chip(),
                    static_cast<uint32_t>(devices_.size()),
                    options_.dispatch.profiler,
                    firmware_.has_profiler,
                    options_.audit,
                    dispatchers_.front()->costs()};
  // Twice, because nothing can be decoded without it.
  capture_.write(run);
  capture_.write(run);
  capture_.flush();
}

Session::~Session() {
  try {
    if (std::uncaught_exceptions() == 0) finish();
  } catch (const Error&) {
    // The capture then lacks its end, which whoever decodes it is told.
  }
}

// Rises strictly, as readers of the ops CSV expect.
uint64_t Session::host_ns() {
  const auto elapsed = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_);
  return last_host_ns_ = std::max<uint64_t>(last_host_ns_ + 1, elapsed.count());
}

uint32_t Session::image_of(const std::shared_ptr<const Kernel>& kernel) {
  if (!kernel) return 0;
  const auto [entry, is_new] = images_.try_emplace(kernel, images_.size() + 1);
  if (is_new) {
    capture_.write(
        Image{entry->second, kernel->name, static_cast<uint32_t>(kernel->l1_bytes), kernel->sites});
    for (const auto& witness : witnesses_) witness->add_image(entry->second, kernel->elf);
  }
  return entry->second;
}

Launch Session::describe(const Program& program) {
  const Chip& chip = devices_.front()->chip();
  Launch launch{serial_ + 1, program.op_id, program.name,
                program.cores.empty() ? cores_of(chip) : program.cores};
  std::ranges::sort(launch.cores, {}, [&](CoreCoord core) { return index_of(core, chip); });
  launch.cores.erase(std::unique(launch.cores.begin(), launch.cores.end()), launch.cores.end());
  for (const CoreCoord& core : program.cores) check_in_grid(core, chip);
  for (const auto& kernel : program.kernels) {
    if (kernel && !kernel->sites.empty() && !firmware_.has_profiler) {
      throw Error(kernel->name + " has markers, and the firmware has no profiler");
    }
    launch.images.push_back(image_of(kernel));
  }
  launch.details = program.details;
  launch.circular_buffer_bytes = circular_buffer_bytes(program);
  return launch;
}

Outcome Session::launch(const Program& program, const std::function<void(uint32_t)>& on_done) {
  if (outcome_ != Outcome::kDone) return outcome_;
  if (!is_open_) throw Error("the session is finished");
  if (serial_ == UINT32_MAX) throw Error(fmt::format("a session holds at most {} launches", UINT32_MAX));
  if (options_.dispatch.stop != nullptr && *options_.dispatch.stop) return outcome_ = Outcome::kInterrupted;
  const L1Layout::Placement placement = layout_.place(program, options_.max_kernel_bytes);
  const Launch launch = describe(program);
  LaunchOrder order{launch, program, placement};
  for (const Injection& injection : options_.injections) {
    if (injection.op_id == program.op_id) order.faults.insert(injection.fault);
  }
  // Until the launch is whole in the capture, a failure must leave the capture without its end.
  is_open_ = false;
  serial_ = launch.serial;
  capture_.write(launch);
  capture_.flush();
  for (const auto& dispatcher : dispatchers_) {
    const uint64_t start_ns = host_ns();
    LaunchEnd end = dispatcher->launch(order);
    end.host_start_ns = start_ns;
    end.host_end_ns = host_ns();
    outcome_ = std::max(outcome_, end.outcome);
    capture_.write(std::move(end));
  }
  capture_.flush();
  is_open_ = true;
  if (on_done && outcome_ == Outcome::kDone) on_done(launch.serial);
  return outcome_;
}

Setup Session::setup() const {
  return {devices_.front()->chip(), static_cast<uint32_t>(devices_.size()), options_.dispatch.profiler,
          firmware_.has_profiler, options_.max_kernel_bytes};
}

void Session::run_on_host(OpId op_id, const std::string& name, OpDetails details,
                          const std::function<void()>& work) {
  if (synchronise() != Outcome::kDone) return;
  const uint64_t start_ns = host_ns();
  work();
  capture_.write(HostOp{op_id, name, std::move(details), start_ns, host_ns()});
}

void Session::signpost(const std::string& name) {
  if (is_open_ && outcome_ == Outcome::kDone) capture_.write(Signpost{name, host_ns()});
}

void Session::finish() {
  if (!std::exchange(is_open_, false)) return;
  capture_.write(RunEnd{outcome_});
  capture_.flush();
}

}  // namespace opstamp
