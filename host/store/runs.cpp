#include "host/store/runs.hpp"

namespace opstamp {
namespace {

constexpr uint32_t kMostArrived = 1U << 30;

}  // namespace

Runs::Runs(std::shared_ptr<RowSpace> space)
    : space_(std::move(space)),
      rows_(space_->slabs),
      blocks_(space_->slabs),
      totals_(space_->slabs),
      arrivals_(space_->slabs) {}

void Runs::add_arrival(Arrival arrival) {
  const Arrival last = arrivals_.size() == 0 ? Arrival{.is_last = 1} : arrivals_[arrivals_.size() - 1];
  if (last.is_last != 0 || last.run != arrival.run || last.markers >= kMostArrived)
    return arrivals_.push_back(arrival);
  arrival.markers += last.markers;
  arrivals_.set(arrivals_.size() - 1, arrival);
}

void Runs::add_markers(uint32_t run, uint64_t markers) {
  while (markers > 0) {
    const uint32_t part = std::min<uint64_t>(markers, kMostArrived);
    add_arrival({run, part});
    markers -= part;
  }
}

void Runs::add(const RiscRun& run) {
  const RunRows& rows = *run.rows;
  rows_.resize(std::max<uint64_t>(rows_.size(), rows.number + 1));
  rows_.set(rows.number,
            {run.origin, run.lost_markers, run.stall_cycles, run.halt_cycle, blocks_.size(), totals_.size(),
             static_cast<uint32_t>(rows.zones.size()), static_cast<uint32_t>(rows.points.size()),
             static_cast<uint32_t>(run.totals.size()), run.is_damaged, run.clock_is_sound});
  for (const std::vector<Block>* blocks : {&rows.zones, &rows.points}) {
    for (const Block& block : *blocks) {
      space_->slabs.retain(block.slab);
      blocks_.push_back(block);
    }
  }
  for (const Marker& total : run.totals) totals_.push_back(total);
  add_arrival({rows.number, 0, 1});
}

void Runs::distrust_clock(const RiscRun& run) {
  Row row = rows_[run.rows->number];
  row.clock_is_sound = false;
  rows_.set(run.rows->number, row);
}

RiscRun Runs::operator[](uint32_t number) const {
  const Row row = rows_[number];
  const auto rows = std::make_shared<RunRows>(space_, number);
  for (uint32_t i = 0; i < row.zone_blocks + row.point_blocks; ++i) {
    const Block block = blocks_[row.first_block + i];
    space_->slabs.retain(block.slab);
    (i < row.zone_blocks ? rows->zones : rows->points).push_back(block);
  }
  RiscRun run{.origin = row.origin,
              .stall_cycles = row.stall_cycles,
              .lost_markers = row.lost_markers,
              .is_damaged = row.is_damaged,
              .clock_is_sound = row.clock_is_sound,
              .halt_cycle = row.halt_cycle,
              .rows = rows};
  for (uint32_t i = 0; i < row.totals; ++i) run.totals.push_back(totals_[row.first_total + i]);
  return run;
}

}  // namespace opstamp
