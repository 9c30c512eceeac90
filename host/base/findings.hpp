// Everything that can be wrong with a profile, in one table.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/base/run.hpp"

namespace opstamp {

enum class FindingKind : uint8_t {
  kOpIdMismatch,
  kMissingLaunch,
  kUnexpectedLaunch,
  kDuplicateLaunch,
  kHang,
  kTrap,
  kAuditMismatch,
  kOpenZone,
  kUnpairedMarker,
  kCorruptData,
  kTruncated,
  kSymbolsMismatch,
  kAmbiguousTime,
  kClockAnomaly,
  kWrongResult,
  kMarkersDropped,
  kUnreadableText,
  kWaitingTask,
  kLaunchOrder,
  kRenumberedHart,
  kDoubtfulClock,
  kSharedTrack,
  kAmbiguousLaunch,
  kImpossibleTime,
  kGuessedStack,
  kForeignCode,
};

struct FindingType {
  std::string_view name;
  bool is_error = true;
};

inline constexpr auto kFindingTypes = std::to_array<FindingType>({
    {"op_id_mismatch"},
    {"missing_launch"},
    {"unexpected_launch"},
    {"duplicate_launch"},
    {"hang"},
    {"trap"},
    {"audit_mismatch"},
    {"open_zone"},
    {"unpaired_marker"},
    {"corrupt_data"},
    {"truncated"},
    {"symbols_mismatch"},
    {"ambiguous_time"},
    {"clock_anomaly"},
    {"wrong_result"},
    {"markers_dropped", false},
    {"unreadable_text", false},
    {"waiting_task", false},
    {"launch_order"},
    {"renumbered_hart", false},
    {"doubtful_clock", false},
    {"shared_track", false},
    {"ambiguous_launch", false},
    {"impossible_time", false},
    {"guessed_stack", false},
    {"foreign_code", false},
});
static_assert(kFindingTypes.size() == static_cast<size_t>(FindingKind::kForeignCode) + 1);

constexpr std::string_view name_of(FindingKind kind) {
  return kFindingTypes.at(static_cast<size_t>(kind)).name;
}

constexpr bool is_about_ids(FindingKind kind) {
  return kind <= FindingKind::kDuplicateLaunch || kind == FindingKind::kLaunchOrder;
}

struct Finding {
  FindingKind kind = FindingKind::kCorruptData;
  std::string message;
  std::optional<uint16_t> device;
  std::optional<CoreCoord> core;
  std::optional<Risc> risc;
  std::optional<OpId> op_id;
  std::optional<OpId> expected;
  std::optional<OpId> actual;
  std::optional<uint64_t> count;  // of lost markers
  std::optional<std::string> zone;
  uint32_t serial = 0;  // of the launch whose row it touches, or 0
};

// "device 0, core (1,0), NCRISC"
std::string describe(const RiscAddress& where);

// A finding about one RISC. Its message is the place, then `text`.
Finding finding_at(FindingKind kind, const RiscAddress& where, std::string_view text);

class Findings {
 public:
  // If `strict`, warnings are errors.
  explicit Findings(bool strict = false) : strict_(strict) {}

  void add(Finding finding);
  // From now on, a message that starts with the place of a hart or a foreign RISC calls it as that run does.
  void name_places_by(const RunInfo& run);

  const std::vector<Finding>& all() const { return all_; }
  bool is_error(FindingKind kind) const {
    return strict_ || kFindingTypes.at(static_cast<size_t>(kind)).is_error;
  }
  size_t errors() const { return errors_; }
  bool ok() const { return errors_ == 0; }
  size_t count(FindingKind kind) const;
  // Whether markers may be missing that nothing has counted.
  bool may_hide_loss() const {
    return count(FindingKind::kCorruptData) + count(FindingKind::kTruncated) +
                   count(FindingKind::kUnpairedMarker) >
               0 ||
           (count(FindingKind::kOpenZone) > 0 && count(FindingKind::kHang) + count(FindingKind::kTrap) == 0);
  }

  // The kinds that touch one launch on one device, separated by spaces.
  std::string kinds_touching(uint32_t serial, uint16_t device) const;

 private:
  bool strict_;
  std::optional<RunInfo> run_;
  std::vector<Finding> all_;
  size_t errors_ = 0;
  std::map<std::pair<uint32_t, uint16_t>, uint32_t> kinds_by_launch_;
};

}  // namespace opstamp
