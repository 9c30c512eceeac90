#include "host/record/runtime/session.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "host/base/error.hpp"
#include "host/record/runtime/explainer.hpp"
#include "host/record/runtime/program_hash.hpp"
#include "host/record/runtime/resources.hpp"

namespace opstamp {
namespace {

// Twice what the tiles' rings hold, so that the dispatcher always has the next one at hand.
constexpr size_t kMaxUnfinished = 2 * kLaunchSlots;
// Kernels' images count up from 1.
constexpr uint32_t kDispatcherImage = UINT32_MAX;

}  // namespace

Session::Session(std::vector<std::unique_ptr<Device>> devices, Firmware firmware, SessionOptions options,
                 const std::function<ByteSink()>& open_capture)
    : firmware_(std::move(firmware)),
      options_(std::move(options)),
      layout_(options_.dispatch.profiler),
      // After a failed write the capture must stay without its end, so that its reader is told.
      capture_([this](std::string_view bytes) {
        const bool was_open = std::exchange(is_open_, false);
        sink_(bytes);
        is_open_ = was_open;
      }),
      devices_(std::move(devices)) {
  const DispatchOptions& dispatch = options_.dispatch;
  if (devices_.empty() || devices_.size() > kMaxDevices)
    throw Error(fmt::format("a session takes 1 to {} devices", kMaxDevices));
  if (options_.audit && !firmware_.has_profiler)
    throw Error("there is nothing to audit without the profiler");
  if (const Stamp stamp = dispatch.profiler.stamp; firmware_.has_profiler && firmware_.stamp != stamp) {
    throw Error(fmt::format("the firmware is built for stamp = \"{}\", and the profiler's options say \"{}\"",
                            kStampNames.at(static_cast<size_t>(firmware_.stamp)),
                            kStampNames.at(static_cast<size_t>(stamp))));
  }
  const bool needs_trace = options_.audit || !firmware_.has_profiler;
  const bool records_dispatcher =
      dispatch.records_dispatcher && dispatch.mode == Dispatch::kFast && firmware_.has_profiler;
  if ((needs_trace || records_dispatcher || options_.explains) && !firmware_.elf) {
    throw Error("the retire trace and the dispatcher's zones need the firmware's .elf beside its image");
  }
  if (options_.explains) explained_ = std::make_unique<ExplainedCode>(firmware_, capture_);
  DeviceDriver::Context context{firmware_, dispatch, capture_, records_dispatcher ? kDispatcherImage : 0,
                                [this](LaunchEnd end) { on_end(std::move(end)); }};
  for (const auto& device : devices_) {
    const auto index = static_cast<uint16_t>(drivers_.size());
    if (needs_trace) witnesses_.push_back(std::make_unique<Witness>(index, device->chip(), *firmware_.elf));
    if (explained_) {
      context.explainer =
          explainers_.emplace_back(std::make_unique<Explainer>(index, device->chip(), *explained_)).get();
      if (!device->observe(context.explainer)) throw Error("this device has no retire trace");
    }
    drivers_.push_back(std::make_unique<DeviceDriver>(
        *device, index, needs_trace ? witnesses_.back().get() : nullptr, context));
  }
  sink_ = open_capture();
  const Setup chips = setup();
  const RunInfo run{chips.chip,         chips.devices,  chips.profiler,
                    chips.has_profiler, options_.audit, drivers_.front()->costs(),
                    dispatch.mode};
  // Twice, because nothing can be decoded without it.
  capture_.write(run);
  capture_.write(run);
  if (records_dispatcher) capture_.write(Image{kDispatcherImage, "firmware", 0, sites_of(*firmware_.elf)});
  for (const auto& driver : drivers_) driver->sync_clock();
  capture_.flush();
}

Session::~Session() {
  try {
    if (std::uncaught_exceptions() == 0) finish();
  } catch (const Error&) {
    // The capture then lacks its end, which whoever decodes it is told.
  }
}

Setup Session::setup() const {
  return {devices_.front()->chip(), static_cast<uint32_t>(devices_.size()), options_.dispatch.profiler,
          firmware_.has_profiler, options_.max_kernel_bytes};
}

// Rises strictly, as readers of the ops CSV expect.
uint64_t Session::wall_ns() {
  const auto elapsed = std::chrono::nanoseconds(std::chrono::steady_clock::now() - start_);
  return last_wall_ns_ = std::max<uint64_t>(last_wall_ns_ + 1, elapsed.count());
}

uint64_t Session::shared_ns() const {
  uint64_t now_ns = 0;
  for (const auto& device : devices_) now_ns = std::max(now_ns, device->host_ns());
  return now_ns;
}

uint32_t Session::image_of(const std::shared_ptr<const Kernel>& kernel) {
  if (!kernel) return 0;
  const auto [entry, is_new] = images_.try_emplace(kernel, images_.size() + 1);
  if (is_new) {
    capture_.write(
        Image{entry->second, kernel->name, static_cast<uint32_t>(kernel->l1_bytes), kernel->sites});
    for (const auto& witness : witnesses_) witness->add_image(entry->second, kernel->elf);
    if (explained_) explained_->add_image(entry->second, *kernel);
  }
  return entry->second;
}

void Session::check(const Program& program) const {
  layout_.place(program, options_.max_kernel_bytes);
  for (const CoreCoord& core : program.cores) check_in_grid(core, devices_.front()->chip());
  for (const auto& kernel : program.kernels) {
    if (kernel && !kernel->sites.empty() && !firmware_.has_profiler)
      throw Error(kernel->name + " has markers, and the firmware has no profiler");
    if (kernel && !kernel->sites.empty() && stamp_of(kernel->elf) != firmware_.stamp)
      throw Error(kernel->name +
                  " must be built with OPSTAMP_STAMP_UNIT defined if, and only if, the firmware is");
  }
}

LaunchOrder Session::order_for(const Program& program) {
  const Chip& chip = devices_.front()->chip();
  LaunchOrder order{{++serial_, program.op_id, program.name, cores_for(program, chip)},
                    std::make_shared<Program>(program)};
  Launch& launch = order.launch;
  for (const auto& kernel : program.kernels) launch.images.push_back(image_of(kernel));
  launch.details = program.details;
  launch.circular_buffer_bytes = circular_buffer_bytes(program);
  launch.program_hash = program_hash(program, chip);
  launch.is_cache_hit = options_.dispatch.mode == Dispatch::kFast && options_.dispatch.uses_program_cache &&
                        !program_hashes_.insert(launch.program_hash).second;
  order.previous_op_id = std::exchange(previous_op_id_, program.op_id);
  for (const Injection& injection : options_.injections) {
    if (injection.op_id == program.op_id) order.faults.insert(injection.fault);
  }
  return order;
}

bool Session::may_launch(size_t count) {
  if (outcome_ != Outcome::kDone) return false;
  if (!is_open_) throw Error("the session is finished");
  if (count > UINT32_MAX - serial_)
    throw Error(fmt::format("a session holds at most {} launches", UINT32_MAX));
  run_until(kMaxUnfinished - 1);
  const std::atomic<bool>* stop = options_.dispatch.stop;
  if (outcome_ == Outcome::kDone && stop != nullptr && *stop) stop_all(Outcome::kInterrupted);
  return outcome_ == Outcome::kDone;
}

// There is one host, so it turns to a device no earlier than it left the last.
void Session::catch_up(DeviceDriver& driver) {
  const uint64_t now_ns = shared_ns();
  Device& device = driver.device();
  while (device.host_ns() < now_ns && driver.launches_in_flight() > 0) driver.poll();
  if (const uint64_t behind_ns = now_ns - std::min(now_ns, device.host_ns()); behind_ns > 0) {
    device.wait(static_cast<uint64_t>(static_cast<double>(behind_ns) * device.chip().clock_mhz / 1000));
  }
}

void Session::send(std::vector<LaunchOrder> orders, const std::vector<OnDone>& on_done) {
  for (size_t i = 0; i < orders.size(); ++i) {
    capture_.write(orders[i].launch);
    if (explained_) explained_->launches[orders[i].launch.serial] = orders[i];
    Unfinished& launch = unfinished_[orders[i].launch.serial] = {
        i < on_done.size() ? on_done[i] : OnDone(), {}, devices_.size()};
    while (launch.start_ns.size() < devices_.size()) launch.start_ns.push_back(wall_ns());
  }
  capture_.flush();
  for (const auto& driver : drivers_) {
    catch_up(*driver);
    driver->send(orders);
  }
  run_until(options_.dispatch.mode == Dispatch::kSlow ? 0 : SIZE_MAX);
}

Outcome Session::launch(const Program& program, const OnDone& on_done) {
  check(program);
  if (may_launch(1)) send({order_for(program)}, {on_done});
  return outcome_;
}

uint32_t Session::record_trace(const std::vector<Program>& programs) {
  for (const Program& program : programs) check(program);
  traces_.push_back({programs});
  return traces_.size();
}

Outcome Session::replay(uint32_t trace_id, const std::vector<OnDone>& on_done, uint32_t l1_limit) {
  if (trace_id == 0 || trace_id > traces_.size()) throw Error(fmt::format("there is no trace {}", trace_id));
  Trace& trace = traces_[trace_id - 1];
  for (Program& program : trace.programs) {
    program.l1_limit = l1_limit;
    check(program);
  }
  if (trace.programs.empty() || !may_launch(trace.programs.size())) return outcome_;
  ++trace.replays;
  std::vector<LaunchOrder> orders;
  for (const Program& program : trace.programs) {
    LaunchOrder& order = orders.emplace_back(order_for(program));
    order.launch.trace_id = trace_id;
    order.launch.replay = trace.replays;
  }
  send(std::move(orders), on_done);
  return outcome_;
}

void Session::on_end(LaunchEnd end) {
  const auto entry = unfinished_.find(end.serial);
  Unfinished& launch = entry->second;
  end.host_start_ns = launch.start_ns[end.device];
  end.host_end_ns = wall_ns();
  if (end.outcome != Outcome::kDone) launch.on_done = nullptr;
  if (end.outcome == Outcome::kHung || end.outcome == Outcome::kTrapped)
    stopped_serial_ = std::max(stopped_serial_, end.serial);
  capture_.write(std::move(end));
  if (--launch.devices_left == 0) {
    const auto finished = unfinished_.extract(entry);
    if (explained_) explained_->launches.erase(finished.key());
    if (finished.mapped().on_done) finished.mapped().on_done(finished.key());
  }
  capture_.flush();
}

// The other devices first get as far as the one that stopped, and may well stop there too.
void Session::stop_all(Outcome cause) {
  outcome_ = cause;
  for (const auto& driver : drivers_) {
    while (driver->oldest_serial().value_or(UINT32_MAX) <= stopped_serial_) driver->poll();
    if (driver->launches_in_flight() > 0) driver->halt(Outcome::kInterrupted);
  }
}

// Polls the device that is furthest behind in time, so that all move together.
void Session::run_until(size_t launches_left) {
  for (;;) {
    DeviceDriver* next = nullptr;
    for (const auto& driver : drivers_) {
      if (driver->outcome() != Outcome::kDone && outcome_ == Outcome::kDone) stop_all(driver->outcome());
      if (driver->launches_in_flight() > 0 &&
          (next == nullptr || driver->device().host_ns() < next->device().host_ns()))
        next = driver.get();
    }
    if (next == nullptr || unfinished_.size() <= launches_left) return;
    next->poll();
  }
}

Outcome Session::synchronise() {
  if (is_open_) run_until(0);
  return outcome_;
}

void Session::release_l1(uint32_t address) {
  if (address >= drivers_.front()->sender().l1_end()) return;
  synchronise();
  for (const auto& driver : drivers_) driver->sender().forget_l1();
}

void Session::run_on_host(OpId op_id, const std::string& name, OpDetails details,
                          const std::function<void()>& work) {
  if (synchronise() != Outcome::kDone) return;
  const uint64_t start_ns = wall_ns();
  const uint64_t begin_ns = shared_ns();
  work();
  capture_.write(
      HostOp{op_id, name, std::move(details), start_ns, wall_ns(), SharedTime{begin_ns, shared_ns()}});
}

void Session::signpost(const std::string& name) {
  if (is_open_ && outcome_ == Outcome::kDone)
    capture_.write(Signpost{name, wall_ns(), SharedTime{shared_ns(), shared_ns()}});
}

void Session::finish() {
  if (!is_open_) return;
  synchronise();
  for (const auto& driver : drivers_) driver->sync_clock();
  for (const auto& explainer : explainers_) explainer->finish();
  if (explained_) explained_->writer.finish();
  is_open_ = false;
  capture_.write(RunEnd{outcome_});
  capture_.flush();
}

}  // namespace opstamp
