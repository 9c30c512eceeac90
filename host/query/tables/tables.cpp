#include "host/query/tables/tables.hpp"

#include "host/query/hotspots/hotspots.hpp"
#include "host/query/ops/op_arguments.hpp"
#include "host/query/tables/cells.hpp"
#include "host/query/tables/step_tables.hpp"
#include "host/query/tables/zone_facts.hpp"
#include "host/store/point_fields.hpp"

namespace opstamp::tables {
namespace {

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

void zone_rows(const Store& store, const RowHandler& handle) {
  each_zone(store, [&](const KeyedRun& keyed, const ZoneFacts& zone) {
    const Site& site = store.profile.sites[zone.site];
    give(handle, zone.key, keyed.op, keyed.run.origin.op_id, keyed.track, site.name, site.role, site.file,
         only_if(site.line != 0, site.line), zone.depth, zone.parent, zone.begin_cycle, zone.cycles,
         zone.running_cycles, zone.self_cycles, zone.corrected_cycles, kZoneStates.at(zone.state));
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

Column small(const char* name) { return {name, Column::kSmall}; }
Column real(const char* name) { return {name, Column::kReal}; }
Column text(const char* name) { return {name, Column::kText}; }
Column label(const char* name) { return {name, Column::kLabel}; }

}  // namespace

std::vector<Table> all() {
  const Column op = small("op");
  const Column track = small("track");
  const Column name = text("name");
  const Column kind = text("kind");
  const Column file = text("file");
  const Column line = small("line");
  const Column state = text("state");
  std::vector<Column> hotspot_columns{op,   track,          text("function"), file,
                                      line, "instructions", "cycles",         "total_cycles"};
  for (const CauseName& cause : kCauses) hotspot_columns.emplace_back(cause.key.data());
  return {
      {"ops",
       {op, "op_id", name, kind, "device", real("kernel_ns"), real("gap_ns"), "cores", real("host_ns"),
        "replay", text("findings")},
       op_rows},
      {"arguments", {op, name, text("text"), real("number")}, argument_rows},
      {"tracks", {track, "device", "core_x", "core_y", "hart", kind, name}, track_rows},
      {"zones",
       {"zone", op, "op_id", track, label("name"), label("role"), label("file"), line, small("depth"),
        "parent", "begin_cycle", "cycles", "running_cycles", "self_cycles", "corrected_cycles",
        label("state")},
       zone_rows},
      {"points", {op, track, name, "cycle", {"value", Column::kBits}, state}, point_rows},
      {"sums", {op, track, name, text("role"), "count", "cycles", "min_cycles", "max_cycles"}, sum_rows},
      {"findings", {kind, text("severity"), "op_id", track, text("message")}, finding_rows},
      {"counters", {op, name, real("value"), track, "reference_cycles"}, counter_rows},
      {"transfers",
       {op,
        track,
        name,
        "cycle",
        "bytes",
        "peer_x",
        "peer_y",
        "last_peer_x",
        "last_peer_y",
        "dram_bank",
        "noc",
        "vc",
        state,
        text("source"),
        text("target"),
        "cycles",
        "bank_queue_cycles",
        "link_queue_cycles",
        "port_queue_cycles",
        file,
        line},
       transfer_rows},
      {"hotspots", hotspot_columns, hotspot_rows},
      {"waits",
       {op, track, "begin_cycle", "cycles", kind, "index", text("object"), text("function"), file, line,
        state, small("woken_by"), "signal_cycle"},
       wait_rows},
      {"queues", {op, track, "transfer_cycle", kind, text("resource"), "begin_cycle", "cycles"}, queue_rows},
      {"buffers", {op, "core_x", "core_y", "buffer", "cycle", "pages"}, buffer_rows},
  };
}

}  // namespace opstamp::tables
