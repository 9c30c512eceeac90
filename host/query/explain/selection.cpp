#include "host/query/explain/selection.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/unicode.hpp"
#include "host/base/words.hpp"
#include "host/query/ops/op_filter.hpp"

namespace opstamp::explain {
namespace {

std::string_view how_to_record_waits(const Ops& ops) {
  if (ops.chip.arch == Chip().arch) return "rerun with --explain, and give that run's folder";
  return "they come from `opstamp run --explain`, from OPSTAMP_WAIT and OPSTAMP_SIGNAL markers inside ops, "
         "or from "
         "the SYNC- events of tt-metal's device log";
}

void require_touched(const WhatIf& change, const Store& store, const std::vector<size_t>& rows) {
  std::set<std::string> choices;
  bool has_code = false;
  for (const size_t row : rows) {
    const Subject subject{store.ops, row};
    const Survey survey(subject);
    if (change.touches(subject, survey)) return;
    change.list_choices(subject, survey, choices);
    has_code = has_code || !subject.op.is_from_markers;
  }
  const std::string start = fmt::format("--what-if \"{}\"", printable(change.text()));
  if (!has_code && change.kind != WhatIf::Kind::kZone && change.kind != WhatIf::Kind::kLine)
    throw Error(start + ": markers record no functions and no depths of buffers; only a zone can be changed");
  throw Error(fmt::format("{}: no selected op has that; they have {}", start,
                          choices.empty() ? "none" : some_of(choices, printable)));
}

}  // namespace

std::vector<size_t> select(const Store& store, const std::vector<std::string>& patterns,
                           std::span<const WhatIf> changes) {
  const Ops& ops = store.ops;
  if (!ops.waits) throw Error(fmt::format("the profile has no waits; {}", how_to_record_waits(ops)));
  OpFilter filter(patterns);
  std::vector<size_t> rows;
  for (size_t row = 0; row < ops.size(); ++row) {
    if (ops.kind(row) == OpKind::kDevice && filter.passes(ops.name[row], ops.op_id[row]) &&
        ops.waits_of(row) != nullptr)
      rows.push_back(row);
  }
  if (const std::string complaint = filter.complaint(); !complaint.empty()) throw Error(complaint);
  if (rows.empty()) throw Error("no waits were recorded in the selected ops");
  for (const WhatIf& change : changes) require_touched(change, store, rows);
  return rows;
}

}  // namespace opstamp::explain
