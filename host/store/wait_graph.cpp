#include "host/store/wait_graph.hpp"

#include <algorithm>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/source_place.hpp"

namespace opstamp {
namespace {

auto row_order_of(CoreCoord core, Risc risc) { return std::tuple(core.y, core.x, risc); }
auto row_order_of_run(const WaitGraph::Run& run) { return row_order_of(run.where.core, run.where.risc); }

bool is_on_network(CoreCoord node, const Chip& chip) {
  return node == kDispatchCore || ((node.x < chip.grid_x || is_dram(node)) && node.y < chip.grid_y);
}

void add_frames(uint32_t number, const CodeProfile& code, WaitGraph::Place& place) {
  std::vector<std::pair<uint32_t, uint32_t>> frames;  // each function and its line, from the innermost
  uint32_t line = code.instruction(number).line;
  for (uint32_t scope = code.instruction(number).scope; scope != 0; scope = code.scope(scope).caller)
    frames.emplace_back(code.scope(scope).function, std::exchange(line, code.scope(scope).call_line));
  for (; !frames.empty(); frames.pop_back()) {
    const auto [function, at] = frames.back();
    place.functions.emplace_back(code.function_name(function));
    if (code.function(function).is_library && !place.function.empty()) continue;
    std::tie(place.function, place.file, place.line) =
        std::tuple(place.functions.back(), code.file_of(at), code.line(at).line);
  }
}

}  // namespace

std::string WaitGraph::Place::short_line() const { return short_place(file, line); }

std::optional<size_t> WaitGraph::Op::find(CoreCoord core, Risc risc) const {
  const auto run = std::ranges::lower_bound(runs, row_order_of(core, risc), {}, row_order_of_run);
  const bool is_there = run != runs.end() && run->where.core == core && run->where.risc == risc;
  return is_there ? std::optional<size_t>(run - runs.begin()) : std::nullopt;
}

uint64_t WaitGraph::Op::begin_cycle() const {
  return std::ranges::min_element(runs, {}, &Run::begin_cycle)->begin_cycle();
}
uint64_t WaitGraph::Op::end_cycle() const {
  return std::ranges::max_element(runs, {}, &Run::end_cycle)->end_cycle;
}
bool WaitGraph::Op::has_ended() const { return std::ranges::all_of(runs, &Run::has_ended); }

std::optional<std::string> WaitGraph::add(const StepBatch& batch, const Chip& chip) {
  Op& owner = op(batch.serial, batch.where.device);
  const bool had_loss = std::exchange(owner.has_loss, true);
  try {
    unpack_steps(batch.packed_steps, batch.first_cycle, checked_);
  } catch (const Error& error) {
    return error.what();
  }
  for (const RiscStep& step : checked_) {
    if (step.is_transfer() && !(is_on_network(step.peer, chip) && is_on_network(batch.where.core, chip)))
      return "a transfer leaves the chip";
  }
  std::optional<size_t> place = owner.find(batch.where.core, batch.where.risc);
  if (!place && batch.number != 0) return std::nullopt;
  if (!place) {
    const auto next = std::ranges::lower_bound(owner.runs, row_order_of(batch.where.core, batch.where.risc),
                                               {}, row_order_of_run);
    place = next - owner.runs.begin();
    owner.runs.insert(next, {.where = batch.where, .end_cycle = batch.first_cycle});
    owner.buffer_pages = batch.buffer_pages;
  }
  Run& run = owner.runs[*place];
  if (batch.number != run.batches.size() || batch.first_cycle != run.end_cycle || run.has_ended)
    return std::nullopt;
  owner.has_loss = had_loss;
  owner.steps += checked_.size();
  run.end_cycle = checked_.back().end_cycle;
  run.has_ended = checked_.back().kind == RiscStep::kEnd;
  run.batches.push_back(
      {keep(batch.packed_steps), batch.first_cycle, static_cast<uint32_t>(batch.packed_steps.size())});
  return std::nullopt;
}

uint64_t WaitGraph::keep(std::string_view bytes) {
  if (resident_.size() + bytes.size() <= kResidentBytes) return resident_.append(bytes).size() - bytes.size();
  file_.write_at(file_bytes_, std::as_bytes(std::span(bytes)));
  return kResidentBytes + std::exchange(file_bytes_, file_bytes_ + bytes.size());
}

void WaitGraph::set_places(std::span<const CodePlace> places, const CodeProfile& code) {
  for (const CodePlace& recorded : places) {
    Place place{.is_profiler = recorded.is_profiler};
    for (const uint32_t call : recorded.calls) add_frames(call, code, place);
    add_frames(recorded.instruction, code, place);
    for (const uint32_t zone : recorded.zones) place.zones.push_back(code.name(zone));
    places_.emplace(recorded.number, std::move(place));
  }
}

uint32_t WaitGraph::add_place(Place place) {
  constexpr uint32_t kFirst = 1U << 27;
  return places_.emplace(kFirst + added_places_++, std::move(place)).first->first;
}

const WaitGraph::Op* WaitGraph::find(uint32_t serial, uint16_t device) const {
  const auto found = ops_.find({serial, device});
  return found != ops_.end() && !found->second.runs.empty() ? &found->second : nullptr;
}

const WaitGraph::Place& WaitGraph::place(uint32_t number) const {
  static const Place kEmpty;
  const auto found = places_.find(number);
  return found != places_.end() ? found->second : kEmpty;
}

void WaitGraph::read(const Batch& batch, std::vector<RiscStep>& steps) const {
  if (batch.offset < kResidentBytes)
    return unpack_steps(std::string_view(resident_).substr(batch.offset, batch.bytes), batch.first_cycle,
                        steps);
  std::string bytes(batch.bytes, '\0');
  file_.read_at(batch.offset - kResidentBytes, std::as_writable_bytes(std::span(bytes)));
  unpack_steps(bytes, batch.first_cycle, steps);
}

const RiscStep* StepCursor::step() {
  if (batch_ >= run_->batches.size()) return nullptr;
  if (loaded_ != batch_) graph_->read(run_->batches[batch_], steps_);
  loaded_ = batch_;
  if (place_ == kLast) place_ = steps_.size() - 1;
  return &steps_[place_];
}

void StepCursor::next() {
  if (step() != nullptr && ++place_ == steps_.size()) std::tie(batch_, place_) = std::pair(batch_ + 1, 0);
}

// Before the first, `batch_` wraps.
void StepCursor::previous() {
  if (step() != nullptr && place_-- == 0) --batch_;
}

void StepCursor::go_back_to(uint64_t cycle) {
  for (; batch_ < run_->batches.size() && run_->batches[batch_].first_cycle > cycle; --batch_) place_ = kLast;
  while (step() != nullptr && step()->begin_cycle > cycle) previous();
}

}  // namespace opstamp
