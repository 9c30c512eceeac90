#include "host/query/tables/tables.hpp"

#include <array>

#include "host/query/hotspots/hotspots.hpp"
#include "host/query/ops/op_arguments.hpp"
#include "host/query/tables/cells.hpp"
#include "host/query/tables/interrupts.hpp"
#include "host/query/tables/step_tables.hpp"
#include "host/store/point_fields.hpp"

namespace opstamp::tables {
namespace {

// A run with the keys of its op and its track.
struct KeyedRun {
  RiscRun run;
  std::optional<size_t> op;
  std::optional<uint32_t> track;
};

void each_run(const Store& store, auto visit) {
  for (uint32_t number = 0; number < store.runs().size(); ++number) {
    RiscRun run = store.runs()[number];
    const Origin origin = run.origin;
    visit(KeyedRun{std::move(run), store.ops.find(origin.serial, origin.where.device),
                   store.tracks.find(origin.where)});
  }
}

void op_rows(const Store& store, const RowHandler& handle) {
  const Ops& ops = store.ops;
  for (size_t op = 0; op < ops.size(); ++op) {
    give(handle, op, ops.op_id[op], ops.name[op], kOpKindNames.at(static_cast<size_t>(ops.kind(op))),
         ops.device[op], ops.kernel_ns[op], ops.gap_ns[op], ops.cores[op], ops.host_ns[op], ops.replay[op],
         ops.findings[op]);
  }
}

void argument_rows(const Store& store, const RowHandler& handle) {
  each_argument(store.ops, [&](size_t op, const OpArgument& argument) {
    give(handle, op, argument.name, argument.text, argument.number);
  });
}

void track_rows(const Store& store, const RowHandler& handle) {
  size_t key = 0;
  for (const Track& track : store.tracks.all()) {
    give(handle, key++, track.where.device, track.where.core.x, track.where.core.y, track.hart,
         Track::kKindNames.at(static_cast<size_t>(track.kind)), track.name);
  }
}

// Rows go out as their zones begin, but a self time is known only at the end. So a first walk notes those.
void note_self_cycles(const RiscRun& run, const SiteTable& sites, SlabVector<uint64_t>& self_cycles) {
  std::vector<uint64_t> open;
  self_cycles.resize(0);
  const auto enter = [&](const ZoneRow& /*zone*/) {
    open.push_back(self_cycles.size());
    self_cycles.push_back(0);
  };
  walk_zones(run, sites, enter, [&](const ZoneRow& zone) {
    self_cycles.set(open.back(), zone.self_cycles());
    open.pop_back();
  });
}

std::string_view state_of(const ZoneRow& zone, const RiscRun& run) {
  if (!zone.is_trusted() || !run.clock_is_sound) return "untrusted";
  return zone.is_open() ? "open" : "exact";
}

void zone_rows(const Store& store, const RowHandler& handle) {
  const SiteTable& sites = store.profile.sites;
  const Interrupts interrupts(store);
  const auto running_cycles = [&](const RiscAddress& where, const ZoneRow& zone) {
    return store.profile.run.has_listed_pages
               ? store.schedule.running_cycles(where, zone.begin_cycle, zone.end_cycle)
               : interrupts.running_cycles(where, zone);
  };
  SlabVector<uint64_t> self_cycles(store.slabs());
  std::vector<uint64_t> open;
  uint64_t key = 0;
  each_run(store, [&](const KeyedRun& keyed) {
    const RiscRun& run = keyed.run;
    note_self_cycles(run, sites, self_cycles);
    const uint64_t first_key = key;
    const auto enter = [&](const ZoneRow& zone) {
      const Site& site = sites[zone.site];
      const bool is_exact = zone.is_exact() && run.clock_is_sound;
      give(handle, key, keyed.op, run.origin.op_id, keyed.track, site.name, site.role, site.file,
           only_if(site.line != 0, site.line), zone.depth,
           open.empty() ? std::nullopt : std::optional(open.back()), zone.begin_cycle,
           only_if(is_exact, zone.cycles()), is_exact ? running_cycles(run.origin.where, zone) : std::nullopt,
           only_if(is_exact && zone.shape.has_loss_inside == 0, self_cycles[key - first_key]),
           is_exact ? zone.corrected_cycles() : std::nullopt, state_of(zone, run));
      open.push_back(key++);
    };
    walk_zones(run, sites, enter, [&](const ZoneRow& /*zone*/) { open.pop_back(); });
  });
}

std::string_view state_of(const Marker& marker, const RiscRun& run) {
  return marker.trust == Trust::kExact && run.clock_is_sound ? "exact" : "untrusted";
}

void point_rows(const Store& store, const RowHandler& handle) {
  each_run(store, [&](const KeyedRun& keyed) {
    walk_points(keyed.run, [&](const Marker& point) {
      if (point.type == MarkerType::kZoneTotal) return;
      give(
          handle, keyed.op, keyed.track, store.profile.sites[point.site].name, point.cycle,
          only_if(point.type == MarkerType::kData, shown_value(store.profile.sites[point.site], point.value)),
          state_of(point, keyed.run));
    });
  });
}

void sum_rows(const Store& store, const RowHandler& handle) {
  each_run(store, [&](const KeyedRun& keyed) {
    for (const Marker& total : keyed.run.totals) {
      const Site& site = store.profile.sites[total.site];
      const bool is_exact = total.trust == Trust::kExact && keyed.run.clock_is_sound;
      // An imported sum has only its total.
      const bool has_count = total.sum.count != 0;
      give(handle, keyed.op, keyed.track, site.name, site.role, only_if(has_count, total.sum.count),
           only_if(is_exact, total.value), only_if(is_exact && has_count, total.sum.min_cycles),
           only_if(is_exact && has_count, total.sum.max_cycles));
    }
  });
}

void finding_rows(const Store& store, const RowHandler& handle) {
  const Findings& findings = store.profile.findings;
  for (const Finding& finding : findings.all()) {
    std::optional<uint32_t> track;
    if (finding.device && finding.core && finding.risc)
      track = store.tracks.find({*finding.device, *finding.core, *finding.risc});
    give(handle, name_of(finding.kind),
         std::string_view(findings.is_error(finding.kind) ? "error" : "warning"), finding.op_id, track,
         finding.message);
  }
}

void each_data_point(const Store& store, auto visit) {
  each_run(store, [&](const KeyedRun& keyed) {
    walk_points(keyed.run, [&](const Marker& point) {
      if (point.type == MarkerType::kData) visit(keyed, store.profile.sites[point.site], point);
    });
  });
}

void counter_rows(const Store& store, const RowHandler& handle) {
  each_data_point(store, [&](const KeyedRun& keyed, const Site& site, const Marker& point) {
    if (site.payload != Payload::kCounter) return;
    const CounterReading reading = CounterReading::unpack(point.value);
    give(handle, keyed.op, site.name, reading.value, keyed.track, reading.reference_cycles);
  });
  for (size_t op = 0; op < store.ops.size(); ++op) {
    for (const Measure& measure : store.ops.measures[op]) {
      if (measure.kind == Measure::Kind::kListed)
        give(handle, op, measure.name, measure.value, kUnknown, kUnknown);
    }
  }
}

void transfer_rows(const Store& store, const RowHandler& handle) {
  each_data_point(store, [&](const KeyedRun& keyed, const Site& site, const Marker& point) {
    if (!is_transfer(site) || (keyed.op && has_recorded_transfers(store.ops, *keyed.op))) return;
    const Transfer transfer = transfer_of(site, point.value);
    const auto part = [](const std::optional<CoreCoord>& core, uint16_t CoreCoord::*axis) {
      return only_if<uint32_t>(core.has_value(), core.value_or(CoreCoord{}).*axis);
    };
    give(handle, keyed.op, keyed.track, site.name, point.cycle, transfer.bytes,
         part(transfer.peer, &CoreCoord::x), part(transfer.peer, &CoreCoord::y),
         part(transfer.last_peer, &CoreCoord::x), part(transfer.last_peer, &CoreCoord::y), transfer.dram_bank,
         transfer.noc, transfer.virtual_channel, state_of(point, keyed.run), kUnknown, kUnknown, kUnknown,
         kUnknown, kUnknown, kUnknown, kUnknown, kUnknown);
  });
  recorded_transfer_rows(store, handle);
}

void hotspot_rows(const Store& store, const RowHandler& handle) {
  if (!store.ops.code) return;
  const CodeProfile& code = *store.ops.code;
  std::map<uint32_t, std::vector<hotspots::Row>> known;  // by the costs' number
  std::vector<Cell> cells;
  for (const CodeProfile::Run& run : code.runs) {
    constexpr size_t kMostKnown = 1024;
    if (known.size() == kMostKnown) known.clear();
    const auto [entry, is_new] = known.try_emplace(run.costs_number);
    if (is_new) entry->second = rows_of(hotspots::tree_of(code, {&run}), hotspots::By::kLine);
    for (const hotspots::Row& row : entry->second) {
      cells = {cell(store.ops.find(run.serial, run.where.device)),
               cell(store.tracks.find(run.where)),
               cell(code.function_name(row.function)),
               cell(code.file_of(row.line)),
               cell(only_if(row.line != 0, code.line(row.line).line)),
               cell(row.own.instructions),
               cell(only_if(code.has_cycles, row.own.cycles())),
               cell(only_if(code.has_cycles, row.total.cycles()))};
      for (const uint64_t cycles : row.own.causes) cells.push_back(cell(only_if(code.has_cycles, cycles)));
      handle(cells);
    }
  }
}

std::vector<std::string_view> hotspot_columns() {
  std::vector<std::string_view> columns{"op",   "track",        "function", "file",
                                        "line", "instructions", "cycles",   "total_cycles"};
  for (const CauseName& cause : kCauses) columns.push_back(cause.key);
  return columns;
}

}  // namespace

std::vector<Table> all() {
  return {
      {"ops",
       {"op", "op_id", "name", "kind", "device", "kernel_ns", "gap_ns", "cores", "host_ns", "replay",
        "findings"},
       op_rows},
      {"arguments", {"op", "name", "text", "number"}, argument_rows},
      {"tracks", {"track", "device", "core_x", "core_y", "hart", "kind", "name"}, track_rows},
      {"zones",
       {"zone", "op", "op_id", "track", "name", "role", "file", "line", "depth", "parent", "begin_cycle",
        "cycles", "running_cycles", "self_cycles", "corrected_cycles", "state"},
       zone_rows},
      {"points", {"op", "track", "name", "cycle", "value", "state"}, point_rows},
      {"sums", {"op", "track", "name", "role", "count", "cycles", "min_cycles", "max_cycles"}, sum_rows},
      {"findings", {"kind", "severity", "op_id", "track", "message"}, finding_rows},
      {"counters", {"op", "name", "value", "track", "reference_cycles"}, counter_rows},
      {"transfers",
       {"op",
        "track",
        "name",
        "cycle",
        "bytes",
        "peer_x",
        "peer_y",
        "last_peer_x",
        "last_peer_y",
        "dram_bank",
        "noc",
        "vc",
        "state",
        "source",
        "target",
        "cycles",
        "bank_queue_cycles",
        "link_queue_cycles",
        "port_queue_cycles",
        "file",
        "line"},
       transfer_rows},
      {"hotspots", hotspot_columns(), hotspot_rows},
      {"waits",
       {"op", "track", "begin_cycle", "cycles", "kind", "index", "object", "function", "file", "line",
        "state", "woken_by", "signal_cycle"},
       wait_rows},
      {"queues", {"op", "track", "transfer_cycle", "kind", "resource", "begin_cycle", "cycles"}, queue_rows},
      {"buffers", {"op", "core_x", "core_y", "buffer", "cycle", "pages"}, buffer_rows},
  };
}

}  // namespace opstamp::tables
