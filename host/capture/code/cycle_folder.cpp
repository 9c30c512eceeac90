#include "host/capture/code/cycle_folder.hpp"

#include <algorithm>
#include <utility>

#include "host/capture/code/program.hpp"

namespace opstamp::code {
namespace {

// docs/model.md has these.
constexpr uint64_t kRefillCycles = 2;
constexpr uint64_t kTrapCycles = 3;
constexpr uint64_t kL1LoadCycles = 8;

constexpr size_t kMostHeld = 1 << 16;
constexpr size_t kMostOpenOps = 64;
constexpr size_t kMostOpenZones = 1 << 20;

// Our core takes a backward branch to be taken, and a forward one not.
bool is_mispredicted(const Instruction& last, const Instruction& next) {
  return last.is_indirect() ||
         (last.flow == Flow::kBranch && (next.pc != last.next_pc()) != (last.immediate < 0));
}

}  // namespace

CycleFolder::CycleFolder(const Options& options, std::function<void(FoldedRun)> on_run)
    : options_(options), on_run_(std::move(on_run)) {
  no_row_->successors.fill(no_row_.get());
  if (options.is_our_core) least_cycles_ = 1;
}

void CycleFolder::list(Row& row) {
  row.is_listed = true;
  row.tally->listed.push_back(&row);
}

// Returns how many of the extra cycles before `next` were the last instruction's.
uint64_t CycleFolder::give_back(const Instruction& next, uint64_t extra) {
  if (last_->instruction == nullptr || !last_->is_listed) return 0;
  const Instruction& last = *last_->instruction;
  uint64_t cycles = 0;
  if (options_.is_our_core) {
    cycles = is_mispredicted(last, next) ? kRefillCycles : 0;
  } else if (last.unit == Unit::kSleep && least_cycles_ == 1 && last_cycles_ <= 1 + kRefillCycles) {
    // Some cores retire `wfi` before they sleep.
    last_->cost[Cause::kSleep] += extra;
    return extra;
  } else if (last.flow != Flow::kNext && last.flow != Flow::kUnknown && next.pc != last.next_pc()) {
    if (next.unit == Unit::kPlain && next.flow == Flow::kNext) refill_cycles_ = extra;
    cycles = refill_cycles_;
  }
  cycles = std::min(cycles, extra);
  last_->cost[Cause::kBranch] += cycles;
  return cycles;
}

Cause CycleFolder::cause_of(const Instruction& instruction, const Retirement& seen) const {
  switch (instruction.unit) {
    case Unit::kMultiply: return Cause::kMultiply;
    case Unit::kDivide: return Cause::kDivide;
    case Unit::kLoad: return seen.memory.value_or(Cause::kLoad);
    case Unit::kStore: return seen.memory.value_or(Cause::kStore);
    case Unit::kFence: return Cause::kFence;
    case Unit::kSleep: return Cause::kSleep;
    default: break;
  }
  const bool is_straight = instruction.flow == Flow::kNext || instruction.flow == Flow::kUnknown;
  return is_straight && !options_.is_our_core ? Cause::kExecute : Cause::kBranch;
}

void CycleFolder::share(Row& row, uint64_t cycles, const Retirement& seen) {
  if (cycles != 0) least_cycles_ = std::min(least_cycles_, cycles);
  uint64_t left = cycles;
  const auto give = [&](Cause cause, uint64_t most) {
    row.cost[cause] += std::min(most, left);
    left -= std::min(most, left);
  };
  give(Cause::kExecute, least_cycles_);
  give(Cause::kL1Contention, seen.contended_cycles);
  left -= give_back(*row.instruction, left);
  if (options_.is_our_core && seen.before == Before::kTrap) give(Cause::kBranch, kTrapCycles);
  const Cause cause = cause_of(*row.instruction, seen);
  if (cause != Cause::kL1Load || !options_.is_our_core) return give(cause, left);
  // Beyond its own time, a load waits only for its RISC's stores.
  give(cause, kL1LoadCycles - 1);
  give(Cause::kStoreQueue, left);
}

// A handler, or a task with no op of its own, takes the latest op that is open.
CycleFolder::Tally& CycleFolder::tally() {
  if (tallies_.size() == 1) return tallies_.front();
  const uint64_t own = stacks_.task().op_number;
  return *std::ranges::max_element(tallies_, {}, [&](const Tally& tally) {
    return std::pair(own != 0 && tally.op_number == own, tally.op_number);
  });
}

bool CycleFolder::is_profilers(const FoldedRun::Row& row) const {
  return row.instruction->is_profiler || stacks()[row.stack].is_profiler;
}

uint32_t CycleFolder::place_of(const FoldedRun::Row& row) {
  const Scope* scope = row.instruction->scope;
  const uint32_t line = scope == nullptr || is_library(scope->function) ? 0 : row.instruction->line;
  const auto [entry, is_new] =
      place_numbers_.try_emplace({row.stack, row.zone, scope, line, is_profilers(row)}, places_.size());
  if (is_new) places_.push_back({row.stack, row.zone, row.instruction, is_profilers(row)});
  return entry->second;
}

CycleFolder::Row& CycleFolder::row_of(const Instruction& instruction) {
  const Task& task = stacks_.task();
  const uint32_t zone = task.zones.empty() ? 0 : task.zones.back();
  Tally& owner = tally();
  const auto [entry, is_new] = owner.rows.try_emplace({uint64_t{task.stack} << 32 | zone, &instruction});
  if (is_new) entry->second = {{task.stack, zone, &instruction}, &owner, no_row_->successors};
  if (is_new && options_.has_only_ops) entry->second.place = place_of(entry->second);
  return entry->second;
}

// For an instruction that is not known to follow the last with no change of op, zone or stack.
void CycleFolder::turn(const Instruction& next, const Retirement& seen) {
  using Arrival = CallStacks::Arrival;
  if (!held_.empty()) {
    held_.emplace_back(&next, seen);
    if (!stacks_.look_ahead(next) || held_.size() == kMostHeld) release_held();
    return;
  }
  const Instruction* from = last_->instruction;
  if (from == nullptr) cycle_ = options_.start_cycle.value_or(seen.cycle - 1);
  const Arrival arrival = from != nullptr ? stacks_.follow(*from, next, seen.before) : Arrival::kPlain;
  if (arrival == Arrival::kUndecided) {
    held_.emplace_back(&next, seen);
    return;
  }
  Row& row = row_of(next);
  if (from != nullptr && arrival == Arrival::kPlain && from->routine == next.routine &&
      !from->is_indirect() && from->can_lead_to(next.pc) && from->mark == Mark::kNone &&
      next.mark == Mark::kNone)
    last_->successors[next.pc == from->next_pc() ? 0 : 1] = &row;
  row.cost.entries += arrival != Arrival::kPlain ? 1 : 0;
  Retirement known = seen;
  known.before = arrival == Arrival::kTrap ? Before::kTrap : Before::kNothing;
  const uint64_t least_cycles = least_cycles_;
  charge(row, known);
  if (from == nullptr) least_cycles_ = least_cycles;  // its one cycle was not measured
  if (next.mark != Mark::kNone) obey(next, seen);
}

void CycleFolder::release_held() {
  stacks_.decide();
  for (const auto& [instruction, seen] : std::exchange(held_, {})) retire(*instruction, seen);
}

void CycleFolder::obey(const Instruction& instruction, const Retirement& seen) {
  std::vector<uint32_t>& open = stacks_.task().zones;
  switch (instruction.mark) {
    case Mark::kNamesZone: named_zone_ = instruction.zone; return;
    case Mark::kZoneBegin:
      // opstamp_start() stamps zones to measure them.
      if (instruction.zone != nullptr && stacks()[last_->stack].is_profiler)
        return open.push_back(open.empty() ? 0 : open.back());
      return begin_zone(instruction.zone != nullptr ? instruction.zone : std::exchange(named_zone_, nullptr));
    case Mark::kZoneEnd:
      if (!open.empty()) open.pop_back();
      return;
    case Mark::kOpBegin: return options_.splits_ops ? begin_op() : void();
    case Mark::kOpId:
      if (seen.value && tally().op_number != 0) tally().op_id = OpId{static_cast<uint32_t>(*seen.value)};
      return;
    case Mark::kOpEnd:
      if (tally().op_number != 0) end_op(tally());
      return;
    default: stacks_.note(instruction.mark, seen.value);
  }
}

// A zone inside itself is the same node, so that recursion adds none.
void CycleFolder::begin_zone(const std::string* name) {
  std::vector<uint32_t>& open = stacks_.task().zones;
  if (open.size() == kMostOpenZones) open.pop_back();
  const uint32_t parent = open.empty() ? 0 : open.back();
  for (uint32_t zone = parent; zone != 0; zone = zones_[zone].parent) {
    if (zones_[zone].name == name) return open.push_back(parent);
  }
  const auto [entry, is_new] = zone_numbers_.try_emplace({parent, name}, zones_.size());
  if (is_new) zones_.push_back({parent, name});
  open.push_back(entry->second);
}

void CycleFolder::begin_op() {
  if (Tally& own = tally();
      own.op_number != 0 && (options_.has_only_ops || own.op_number == stacks_.task().op_number))
    end_op(own);
  if (options_.has_only_ops) stacks_.start_afresh();
  auto oldest = std::ranges::min_element(std::next(tallies_.begin()), tallies_.end(), {}, &Tally::op_number);
  if (oldest == tallies_.end() || (oldest->op_number != 0 && tallies_.size() <= kMostOpenOps)) {
    tallies_.emplace_back();
    oldest = std::prev(tallies_.end());
  }
  if (oldest->op_number != 0) end_op(*oldest);
  oldest->op_number = stacks_.task().op_number = ++ops_;
}

void CycleFolder::end_op(Tally& tally) {
  FoldedRun run{std::exchange(tally.op_number, 0), std::exchange(tally.op_id, std::nullopt)};
  run.rows.reserve(tally.listed.size());
  for (Row* row : tally.listed) {
    CodeCost& cost = run.rows.emplace_back(*row).cost;
    if (is_profilers(*row)) {
      cost.causes = {};
      cost[Cause::kProfiler] = row->cost.cycles();
    }
    row->cost = {};
    row->is_listed = false;
  }
  tally.listed.clear();
  if (!run.rows.empty() && (run.op_number != 0 || !options_.has_only_ops)) on_run_(std::move(run));
}

void CycleFolder::stop_at(const Instruction& pending, uint64_t cycle) {
  while (!held_.empty()) release_held();
  if (cycle <= cycle_) return;
  if (last_->instruction != nullptr && last_->instruction->can_lead_to(pending.pc))
    stacks_.follow(*last_->instruction, pending, Before::kNothing);
  Row& row = row_of(pending);
  if (!row.is_listed) list(row);
  row.cost[pending.unit == Unit::kSleep ? Cause::kSleep : Cause::kExecute] += cycle - cycle_;
  cycle_ = cycle;
}

void CycleFolder::finish() {
  while (!held_.empty()) release_held();
  for (Tally& tally : tallies_) end_op(tally);
}

}  // namespace opstamp::code
