#include "host/ingest/harts/hart_op.hpp"

namespace opstamp::harts {

void OpLine::begin(const std::shared_ptr<HartOp>& op, uint64_t number) {
  remember(op->begin_cycle);
  begun_ = number;
  last_ = op;
  spans_.push_back({.begin_cycle = op->begin_cycle, .place = {op, number}});
}

void OpLine::forget() {
  if (!spans_.empty() && !spans_.back().place.op && spans_.back().end_cycle == UINT64_MAX) return;
  spans_.push_back({.begin_cycle = last_ ? last_->end_cycle.value_or(last_->last_cycle) + 1 : 0,
                    .place = {nullptr, ++begun_}});
}

void OpLine::remember(uint64_t cycle) {
  if (!spans_.empty() && !spans_.back().place.op)
    spans_.back().end_cycle = std::min(spans_.back().end_cycle, cycle);
}

void OpLine::remove(const HartOp& op) {
  auto span = std::ranges::find(spans_, &op, [](const Span& other) { return other.place.op.get(); });
  if (span == spans_.end()) return;
  removed_ = std::max(removed_, span->place.ops_before);
  // Every guest has passed the forgotten ops before it too.
  auto first = span;
  while (first != spans_.begin() && !std::prev(first)->place.op) --first;
  spans_.erase(first, span + 1);
}

std::optional<OpLine::Place> OpLine::at(uint64_t cycle) const {
  const auto after = std::ranges::upper_bound(spans_, cycle, {}, &Span::begin_cycle);
  if (after == spans_.begin()) return Place{nullptr, removed_};
  const auto& [begin_cycle, end_cycle, place] = *std::prev(after);
  if (!place.op && cycle <= end_cycle) return std::nullopt;
  if (place.op && cycle <= place.op->end_cycle.value_or(UINT64_MAX)) return place;
  return Place{nullptr, std::max(removed_, place.ops_before)};
}

}  // namespace opstamp::harts
