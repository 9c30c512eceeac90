#include "host/query/zones/selection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "host/base/error.hpp"
#include "host/base/numbers.hpp"
#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/base/words.hpp"

namespace opstamp {
namespace {

template <typename Number>
std::optional<std::pair<Number, Number>> two_numbers(std::string_view text, char separator) {
  const size_t cut = text.find(separator);
  if (cut == std::string_view::npos) return std::nullopt;
  const auto first = exact_number<Number>(text.substr(0, cut));
  const auto second = exact_number<Number>(text.substr(cut + 1));
  return first && second ? std::optional(std::pair(*first, *second)) : std::nullopt;
}

void add_riscs(const std::string& text, const RunInfo& run, std::set<Risc>& riscs) {
  if (const std::optional<Risc> risc = risc_named(text, run)) return riscs.insert({*risc});
  const bool means_triscs = in_capitals(text) == "TRISC";
  std::vector<std::string_view> known;
  for (size_t i = 0; i < kTrackKinds + run.risc_names.size(); ++i) {
    const auto risc = static_cast<Risc>(i);
    if (means_triscs && is_trisc(risc, run)) riscs.insert(risc);
    if (i <= kRiscKinds || is_foreign(risc))
      known.push_back(is_foreign(risc) ? name_of(risc, run) : key_of(risc));
  }
  if (means_triscs) return;
  throw Error(fmt::format("--risc: unknown RISC \"{}\"{}", printable(text), suggestion(text, known)));
}

ZoneGrouping grouping_of(const std::vector<std::string>& words) {
  constexpr std::array<std::string_view, 7> kWords{"op", "launch", "device", "core", "risc", "hart", "task"};
  for (const std::string& word : words) {
    if (std::ranges::count(kWords, word) == 0)
      throw Error(fmt::format("--by: cannot group by \"{}\"{}", printable(word), suggestion(word, kWords)));
  }
  const auto has = [&](size_t i) { return std::ranges::count(words, kWords.at(i)) != 0; };
  return {has(0), has(1), has(2), has(3) || has(5) || has(6), has(4) || has(6)};
}

template <typename T>
std::string complaint(std::string_view noun, const std::set<T>& wanted, const std::set<T>& seen,
                      auto describe) {
  if (wanted.empty() || std::ranges::any_of(wanted, [&](const T& one) { return seen.contains(one); }))
    return "";
  return fmt::format("is on {} {}; the profile has {}", noun, some_of(wanted, describe),
                     some_of(seen, describe));
}

}  // namespace

ZoneSelection::ZoneSelection(const ZoneFlags& flags, std::string_view noun)
    : noun_(noun), ops_(flags.ops), grouping_(grouping_of(flags.by)) {
  for (const std::string& text : flags.devices) {
    const auto device = exact_number<uint16_t>(text);
    if (!device) throw Error(fmt::format("--device: \"{}\" is not a device's number", printable(text)));
    devices_.insert(*device);
  }
  for (const std::string& text : flags.cores) {
    const auto core = two_numbers<uint16_t>(text, ',');
    if (!core) throw Error(fmt::format("--core: \"{}\" is not X,Y, such as 1,0", printable(text)));
    cores_.insert({core->first, core->second});
  }
  risc_words_ = flags.riscs;
  if (flags.may_name_any_risc) return;
  for (const std::string& text : risc_words_) add_riscs(text, {}, riscs_);
}

void ZoneSelection::learn(const RunInfo& run) {
  if (run_) return;
  run_ = run;
  for (const std::string& text : risc_words_) add_riscs(text, run, riscs_);
}

bool ZoneSelection::passes(const std::string& op_name, OpId op_id, const RiscAddress& where) {
  seen_devices_.insert(where.device);
  seen_cores_.insert(where.core);
  seen_riscs_.insert(where.risc);
  if (!ops_.passes(op_name, value_of(op_id))) return false;
  return (devices_.empty() || devices_.contains(where.device)) &&
         (cores_.empty() || cores_.contains(where.core)) && (riscs_.empty() || riscs_.contains(where.risc));
}

std::string ZoneSelection::why_nothing_passed() const {
  if (seen_devices_.empty()) return "the profile has no zones";
  if (std::string why = ops_.complaint(); !why.empty()) return why;
  for (const std::string& text :
       {complaint("device", devices_, seen_devices_, [](uint16_t device) { return device; }),
        complaint("core", cores_, seen_cores_,
                  [](CoreCoord core) { return fmt::format("({},{})", core.x, core.y); }),
        complaint("RISC", riscs_, seen_riscs_,
                  [&](Risc risc) { return run_ ? name_of(risc, *run_) : name_of(risc); })}) {
    if (!text.empty()) return fmt::format("no {} {}", noun_, text);
  }
  return fmt::format("each filter matches some {}, but no {} matches them all",
                     noun_ == "zone" ? "zones" : noun_, noun_);
}

}  // namespace opstamp
