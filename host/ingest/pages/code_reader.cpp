#include "host/ingest/pages/code_reader.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"

namespace opstamp {

void CodeReader::add(const CodeTable& table) {
  code_.add(table);
  places_.insert(places_.end(), table.places.begin(), table.places.end());
}

void CodeReader::add(const StepBatch& batch, Store& store) {
  if (!store.ops.waits) store.ops.waits = std::make_shared<WaitGraph>();
  store.tracks.add(batch.where, store.profile.run);
  if (const std::optional<std::string> fault = store.ops.waits->add(batch, store.profile.run.chip))
    store.profile.findings.add(
        finding_at(FindingKind::kCorruptData, batch.where, "its waits are malformed: " + *fault));
}

void CodeReader::add(const OpRecord& launch) {
  for (const RiscRun& run : launch.runs) {
    if (run.firmware.begin_cycle && !is_guest(run))
      parts_[run.origin.where.core].push_back(
          {*run.firmware.begin_cycle, run.origin.op_id, launch.launch.serial});
  }
}

// A hart's ops of one id are in the order of its launches of that id, unless the markers have lost some. If
// the testbench gave no values, the ids are not known, and all of a hart's ops must be there.
void CodeReader::join_to_launches() {
  using Key = std::pair<CoreCoord, std::optional<OpId>>;
  std::map<Key, std::vector<const Part*>> launched;
  for (auto& [core, parts] : parts_) {
    std::ranges::stable_sort(parts, {}, &Part::begin_cycle);
    for (const Part& part : parts) {
      launched[{core, part.op_id}].push_back(&part);
      launched[{core, std::nullopt}].push_back(&part);
    }
  }
  std::map<Key, std::map<uint64_t, std::vector<CodeProfile::Run*>>> ran;
  for (CodeProfile::Run& run : code_.runs) {
    if (run.op_number != 0) ran[{run.where.core, run.op_id}][run.op_number].push_back(&run);
  }
  uint64_t unjoined = 0;
  for (const auto& [key, ops] : ran) {
    const std::vector<const Part*>& parts = launched[key];
    if (parts.size() != ops.size()) {
      unjoined += ops.size();
      continue;
    }
    auto part = parts.begin();
    for (const auto& [number, runs] : ops) {
      for (CodeProfile::Run* run : runs)
        std::tie(run->serial, run->op_id) = std::pair((*part)->serial, (*part)->op_id);
      ++part;
    }
  }
  if (unjoined != 0) {
    code_.notes.push_back(fmt::format(
        "The markers do not say which launch {} of harts belong to, so no op's name selects those.",
        counted(unjoined, "op")));
  }
}

void CodeReader::finish(Store& store) {
  if (store.ops.waits) store.ops.waits->set_places(places_, code_);
  if (code_.runs.empty()) return;
  if (store.profile.run.frames) join_to_launches();
  for (const CodeProfile::Run& run : code_.runs) store.tracks.add(run.where, store.profile.run);
  code_.index_launches();
  store.ops.code = std::make_shared<CodeProfile>(std::move(code_));
}

}  // namespace opstamp
