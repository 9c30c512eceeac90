#include "host/query/hotspots/hotspots.hpp"

#include <fmt/core.h>

#include "host/base/error.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/base/words.hpp"

namespace opstamp::hotspots {
namespace {

// Most launches of an op cost the same, and so share their costs.
struct Repeats {
  uint64_t times = 0;
  uint64_t tracks = 0;
};
using RepeatsByNumber = std::map<uint32_t, Repeats>;

CallTree merged(const CodeProfile& code, const RepeatsByNumber& all, const std::set<uint32_t>* zones) {
  CallTree tree(code);
  for (const auto& [number, repeats] : all)
    tree.add(code.costs(number), repeats.times, repeats.tracks, zones);
  tree.finish();
  return tree;
}

std::set<uint32_t> zones_matching(const std::vector<std::string>& patterns, const CodeProfile& code,
                                  const RepeatsByNumber& all) {
  OpFilter filter(patterns);
  std::set<uint32_t> matching;
  std::set<std::string> known;
  for (const auto& entry : all) {
    for (const CodeCosts::Node& zone : code.costs(entry.first).zones) {
      if (zone.item != 0) known.insert(code.name(zone.item));
      if (filter.passes(code.name(zone.item), std::nullopt)) matching.insert(zone.item);
    }
  }
  if (!matching.empty()) return matching;
  const auto quoted = [](const std::string& name) { return fmt::format("\"{}\"", printable(name)); };
  throw Error(fmt::format("no zone matches {}; what is selected has {}", some_of(patterns, quoted),
                          known.empty() ? "no zones" : some_of(known, quoted)));
}

std::set<uint32_t> harts_in(const std::vector<std::string>& texts, const RunInfo& run) {
  if (!texts.empty() && !has_harts(run.chip.arch))
    throw Error("--hart is for standalone firmware; this profile has tiles, which --core and --risc select");
  std::set<uint32_t> harts;
  for (const std::string& text : texts) {
    const auto hart = exact_number<uint32_t>(text);
    if (!hart) throw Error(fmt::format("--hart: \"{}\" is not a hart's number", printable(text)));
    harts.insert(*hart);
  }
  return harts;
}

size_t bit_of_track(const RiscAddress& where, const RunInfo& run) {
  return (has_harts(run.chip.arch) ? hart_on(where.core) : index_of(where.risc)) % kMaxHarts;
}

std::string_view how_to_record(const Ops& ops) {
  if (ops.chip.arch == Chip().arch) return "rerun with --explain, and give that run's folder";
  return "they come from `opstamp run --explain`, `exec --explain`, the testbench link's retirements, or an "
         "instruction log with --elf";
}

}  // namespace

Hotspots select(const Profile& profile, const Ops& table, const Flags& flags) {
  if (!table.code)
    throw Error(fmt::format("the profile has no cycles by instruction; {}", how_to_record(table)));
  const CodeProfile& code = *table.code;
  const RunInfo& info = profile.run;
  ZoneSelection selection(flags.places, "code");
  selection.learn(info);
  const std::set<uint32_t> harts = harts_in(flags.harts, info);
  // A RISC's kernel zone is all that is recorded of it.
  const bool has_kernel_zones =
      !has_harts(info.chip.arch) && !flags.zones.empty() &&
      std::ranges::all_of(flags.zones, [](const std::string& name) { return name.ends_with("-KERNEL"); });
  OpFilter kernel_zones(flags.zones);
  RepeatsByNumber all;
  std::vector<const CodeProfile::Run*> selected;
  std::set<uint32_t> seen_harts;
  for (const CodeProfile::Run& run : code.runs) {
    seen_harts.insert(hart_on(run.where.core));
    if (!harts.empty() && !harts.contains(hart_on(run.where.core))) continue;
    if (!selection.passes(op_name_of(run, table), run.op_id.value_or(OpId::kUntagged), run.where)) continue;
    if (has_kernel_zones &&
        !kernel_zones.passes(profile.sites[SiteTable::kernel(run.where.risc)].name, std::nullopt))
      continue;
    selected.push_back(&run);
    ++all[run.costs_number].times;
    all[run.costs_number].tracks |= uint64_t{1} << bit_of_track(run.where, info);
  }
  if (!harts.empty() &&
      std::ranges::none_of(harts, [&](uint32_t hart) { return seen_harts.contains(hart); })) {
    throw Error(fmt::format("no code is on hart {}; the profile has {}", some_of(harts, std::identity()),
                            some_of(seen_harts, std::identity())));
  }
  if (all.empty() && has_kernel_zones)
    throw Error("nothing that is selected ran in " + printable(flags.zones.front()));
  if (all.empty()) throw Error(selection.why_nothing_passed());
  std::set<uint32_t> zones;
  if (!flags.zones.empty() && !has_kernel_zones) zones = zones_matching(flags.zones, code, all);
  const auto is_wanted = [&](const CodeCosts::Node& zone) { return zones.contains(zone.item); };
  std::map<size_t, std::string> names;
  std::set<RiscAddress> tracks;
  std::set<std::pair<uint32_t, uint64_t>> ops;
  for (const CodeProfile::Run* run : selected) {
    if (!zones.empty() && std::ranges::none_of(code.costs(run->costs_number).zones, is_wanted)) continue;
    if (tracks.insert(run->where).second) names[bit_of_track(run->where, info)] = track_name_of(*run, info);
    if (run->op_number != 0) ops.emplace(run->serial, run->serial != 0 ? 0 : run->op_number);
  }
  return {profile,          table.code,    merged(code, all, zones.empty() ? nullptr : &zones),
          std::move(names), tracks.size(), ops.size()};
}

std::string op_name_of(const CodeProfile::Run& run, const Ops& ops) {
  if (const std::optional<size_t> row = ops.find(run.serial, run.where.device)) return ops.name[*row];
  return std::string(run.op_number != 0 ? kUnnamedOp : "(outside ops)");
}

std::string track_name_of(const CodeProfile::Run& run, const RunInfo& info) {
  return has_harts(info.chip.arch) ? name_of(run.where.core, info) : name_of(run.where, info);
}

CallTree tree_of(const CodeProfile& code, const std::vector<const CodeProfile::Run*>& runs) {
  RepeatsByNumber all;
  for (const CodeProfile::Run* run : runs) ++all[run->costs_number].times;
  return merged(code, all, nullptr);
}

}  // namespace opstamp::hotspots
