#include "host/ingest/log/log_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <unordered_map>

#include "host/base/digits.hpp"
#include "host/base/error.hpp"
#include "host/base/sync_markers.hpp"
#include "host/base/text.hpp"
#include "host/base/track_names.hpp"
#include "host/ingest/csv/bad_rows.hpp"
#include "host/ingest/csv/ops_rows.hpp"
#include "host/ingest/log/log_roles.hpp"
#include "host/ingest/log/log_title.hpp"
#include "host/ingest/log/meta_data.hpp"

namespace opstamp {
namespace {

// Compares the first and the last Word, which may overlap.
template <typename Word>
[[gnu::always_inline]] inline bool has_same_ends(const char* one, const char* other, size_t size) {
  std::array<Word, 4> words{};
  std::memcpy(&words[0], one, sizeof(Word));
  std::memcpy(&words[1], other, sizeof(Word));
  std::memcpy(&words[2], one + size - sizeof(Word), sizeof(Word));
  std::memcpy(&words[3], other + size - sizeof(Word), sizeof(Word));
  return ((words[0] ^ words[1]) | (words[2] ^ words[3])) == 0;
}

// For texts that are mostly so short that a call of memcmp would cost more than the comparing.
[[gnu::always_inline]] inline bool is_same_text(std::string_view one, std::string_view other) {
  const size_t size = one.size();
  if (size != other.size()) return false;
  if (size > 16) return std::memcmp(one.data(), other.data(), size) == 0;
  if (size >= 8) return has_same_ends<uint64_t>(one.data(), other.data(), size);
  if (size >= 4) return has_same_ends<uint32_t>(one.data(), other.data(), size);
  if (size >= 2) return has_same_ends<uint16_t>(one.data(), other.data(), size);
  return size == 0 || one[0] == other[0];
}

// Such a name needs no quotes in any output.
bool is_plain_word(std::string_view name) {
  constexpr size_t kMostBytes = 64;
  const auto is_letter = [](char c) { return (c >= 'A' && c <= 'Z') || (c >= 'a' && c <= 'z'); };
  return !name.empty() && name.size() <= kMostBytes && is_letter(name.front()) &&
         std::ranges::all_of(name, [&](char c) {
           return is_letter(c) || (c >= '0' && c <= '9') || std::string_view("_-. ").find(c) != name.npos;
         });
}

std::optional<MarkerType> type_named(std::string_view cell) {
  const std::string key = column_key(cell);
  if (key == "zonestart" || key == "begin") return MarkerType::kZoneStart;
  if (key == "zoneend" || key == "end") return MarkerType::kZoneEnd;
  if (key == "zonetotal" || key == "sum") return MarkerType::kZoneTotal;
  if (key.starts_with("tsdata")) return MarkerType::kData;
  return key == "tsevent" ? std::optional(MarkerType::kEvent) : std::nullopt;
}

LogRow::Role row_role_of(Role role, MarkerType type) {
  if (type > MarkerType::kZoneEnd) return LogRow::Role::kOther;
  if (role == Role::kFirmware || role == Role::kDispatch) return LogRow::Role::kFirmware;
  return role == Role::kKernel ? LogRow::Role::kKernel : LogRow::Role::kOther;
}

class RowParser {
 public:
  RowParser(const TableReader& table, Profile& profile, BadCells& bad_cells)
      : table_(table), run_(profile.run), sites_(profile.sites), bad_cells_(bad_cells) {
    if (name_ && !type_)
      throw Error(table.name() + ": the header has \"zone name\", but neither \"type\" nor \"zone phase\"");
  }

  void note_chip(const Chip& chip) { is_ours_ = chip.arch == Chip().arch; }

  // What was wrong with the last row.
  const std::string& complaint() const { return complaint_; }

  bool parse(LogIds& ids, LogRow& row) {
    const std::span<const std::string_view> cells = table_.cells();
    const size_t columns = table_.header().size();
    // Unquoted meta data may hold the separator, and an empty last cell may have been dropped.
    if (cells.size() != columns && (meta_ != columns - 1 || cells.size() + 1 < columns ||
                                    (cells.size() < columns && !table_.has_line_end()))) {
      complaint_ = table_.complaint_about_width();
      return false;
    }
    complaint_.clear();
    const Risc* risc = find_risc(cells[risc_]);
    if (risc == nullptr) return false;
    row.risc = *risc;
    ids.device = count<uint16_t>(device_);
    row.core = {count<uint16_t>(x_), count<uint16_t>(y_)};
    ids.dispatcher = row.core == kDispatchCore ? 1 + index_of(*risc) : 0;
    ids.op_id = OpId{count_or_zero<uint32_t>(op_id_)};
    ids.trace_id = count_or_zero<uint32_t>(trace_);
    ids.replay = count_or_zero<uint32_t>(replay_);
    ids.is_traced = !text(trace_).empty();
    // The streaming profiler's log has a process id where the op id should be, and the op id as a trace's.
    if (ids.is_traced && ids.replay == 0 && text(file_) == "streaming")
      ids = {.device = ids.device, .op_id = OpId{ids.trace_id}};
    row.cycle = count<uint64_t>(time_);
    row.line = static_cast<uint32_t>(table_.line());
    if (name_) {
      name_by_cells(row);
    } else {
      name_by_timer(*risc, row);
    }
    if (!parse_digits(text(data_), row.value)) read_unusual_value(row);
    if (ids.dispatcher != 0 && ids.op_id == OpId::kUntagged)
      ids.op_id = OpId{meta_data().count("op_id").value_or(0)};
    if (row.type == MarkerType::kData || row.type == MarkerType::kEvent) name_payload(row);
    return complaint_.empty();
  }

 private:
  // A row's zone name, type, source line and source file.
  using Naming = std::array<std::string_view, 4>;

  struct Named {
    std::array<std::string, 4> cells;
    SiteId site{};
    MarkerType type = MarkerType::kEvent;
    LogRow::Role role = LogRow::Role::kOther;

    [[gnu::always_inline]] bool has(const Naming& naming) const {
      return is_same_text(cells[0], naming[0]) && is_same_text(cells[1], naming[1]) &&
             is_same_text(cells[2], naming[2]) && is_same_text(cells[3], naming[3]);
    }
  };

  static constexpr int kRecentBits = 12;

  struct SpelledRisc {
    std::string cell = "BRISC";
    Risc risc = Risc::kBrisc;
  };

  // The usual names have different places among the recent ones.
  [[gnu::always_inline]] const Risc* find_risc(std::string_view cell) {
    SpelledRisc& recent =
        riscs_[cell.empty() ? 0 : (cell.size() * 3 + (cell.front() ^ cell.back())) % riscs_.size()];
    if (is_same_text(cell, recent.cell)) return &recent.risc;
    const std::optional<Risc> risc = look_up_risc(cell);
    if (!risc) return nullptr;
    recent = {std::string(cell), *risc};
    return &recent.risc;
  }

  [[gnu::noinline]] std::optional<Risc> look_up_risc(std::string_view cell) {
    if (const std::optional<Risc> risc = risc_named(cell, run_)) return risc;
    if (is_plain_word(cell) && run_.risc_names.size() < kMaxForeignRiscs) {
      run_.risc_names.emplace_back(cell);
      return risc_named(cell, run_);
    }
    complaint_ = is_plain_word(cell)
                     ? fmt::format("\"{}\" is one kind of RISC more than the {} that a log may add", cell,
                                   kMaxForeignRiscs)
                     : fmt::format("\"{}\" is not the name of a RISC", printable(cell));
    return std::nullopt;
  }

  MetaData meta_data() const {
    return MetaData(table_.cells().subspan(std::min(meta_.value_or(SIZE_MAX), table_.cells().size())));
  }

  // tt-metal leaves signals, counters and NoC events unnamed. Logs from before the "trace id" column pack the
  // last in other ways, and those stay plain numbers.
  void name_payload(LogRow& row) {
    if (!text(name_).empty() || !complaint_.empty()) return;
    if (row.type == MarkerType::kData && trace_ && parse_count(text(timer_), false) == kNocTimer) {
      if (const std::optional<std::string_view> name = noc_event_name(row.value))
        row.site = sites_.intern({.name = std::string(*name), .payload = Payload::kNocEvent});
      return;
    }
    if (const auto name = sync_marker_name(parse_count(text(timer_), false).value_or(0));
        name && row.type == MarkerType::kData) {
      row.site = sites_.intern({std::string(*name)});
      return;
    }
    const MetaData meta = meta_data();
    const std::optional<std::string_view> name = meta.text("counter type");
    if (!name) return;
    const std::optional<uint32_t> value = meta.count("value");
    const std::optional<uint32_t> cycles = meta.count("ref cnt");
    if (!value || !cycles || !is_plain_word(*name)) {
      if (meta_) bad_cells_.add(*meta_, "is not a counter's name, \"ref cnt\" and \"value\"");
      return;
    }
    row.site = sites_.intern({.name = std::string(*name), .payload = Payload::kCounter});
    row.type = MarkerType::kData;
    row.value = CounterReading{*value, *cycles}.pack();
  }

  // A spreadsheet rounds wide values. A data marker's time is still worth having, as an event.
  [[gnu::noinline]] void read_unusual_value(LogRow& row) {
    if (row.type == MarkerType::kZoneTotal && data_) {
      row.value = count<uint64_t>(*data_);
      return;
    }
    const std::optional<uint64_t> value = parse_count(text(data_), table_.has_decimal_comma());
    row.value = value.value_or(0);
    if (value || row.type != MarkerType::kData || text(data_).empty()) return;
    if (meta_data().text("counter type")) return;  // it repeats the numbers
    row.type = MarkerType::kEvent;
    bad_cells_.add(*data_, "is not an exact whole number of 0 or more");
  }

  size_t required(std::string_view name) const {
    if (const std::optional<size_t> index = table_.column(name)) return *index;
    throw Error(fmt::format("{}: the header has no column \"{}\"", table_.name(), name));
  }

  std::optional<size_t> either(std::string_view name, std::string_view older) const {
    return table_.column(name) ? table_.column(name) : table_.column(older);
  }

  [[gnu::always_inline]] std::string_view text(const std::optional<size_t>& column) const {
    return column ? table_.cells()[*column] : "";
  }

  template <typename T>
  [[gnu::always_inline]] T count(size_t column) {
    uint64_t value = 0;
    if (parse_digits(table_.cells()[column], value) && value <= std::numeric_limits<T>::max()) return value;
    return unusual_count(column, std::numeric_limits<T>::max());
  }

  [[gnu::noinline]] uint64_t unusual_count(size_t column, uint64_t most) {
    const std::optional<uint64_t> value = parse_count(text(column), table_.has_decimal_comma());
    if (value && *value <= most) return *value;
    const std::string& name = table_.header()[column];
    complaint_ = value ? fmt::format("\"{}\" is {}, which is too large", name, *value)
                       : complaint_about_count(name, text(column));
    return 0;
  }

  template <typename T>
  [[gnu::always_inline]] T count_or_zero(const std::optional<size_t>& column) {
    return text(column).empty() ? 0 : count<T>(*column);
  }

  [[gnu::always_inline]] Naming naming_of_row() const {
    return {text(name_), text(type_), text(line_), text(file_)};
  }

  // Most of a row is its source file, so the recent namings are found by a hash of less than that.
  void name_by_cells(LogRow& row) {
    const Naming naming = naming_of_row();
    uint64_t hash = naming[0].size() << 24 ^ naming[1].size() << 16 ^ naming[3].size();
    const auto ends_of = [](std::string_view cell) -> uint64_t {
      return cell.empty() ? 0 : static_cast<uint8_t>(cell.front()) << 8 | static_cast<uint8_t>(cell.back());
    };
    hash = hash << 32 ^ ends_of(naming[0]) << 16 ^ ends_of(naming[2]);
    const Named*& named = recent_[hash * 0x9E3779B97F4A7C15 >> (64 - kRecentBits)];
    if (named == nullptr || !named->has(naming)) named = look_up();
    if (named == nullptr) return;
    row.site = named->site;
    row.type = named->type;
    row.role = named->role;
  }

  [[gnu::noinline]] const Named* look_up() {
    const Naming naming = naming_of_row();
    identity_.clear();
    for (const std::string_view cell : naming) identity_.append(cell).push_back('\0');
    if (const auto known = known_.find(identity_); known != known_.end()) return &known->second;
    const std::optional<MarkerType> type = type_named(text(type_));
    if (!type) {
      complaint_ = fmt::format("\"{}\" is no type of marker", printable(text(type_)));
      return nullptr;
    }
    const std::string name(plain_name(text(name_)));
    const auto line = static_cast<uint32_t>(parse_count(text(line_), false).value_or(0));
    Named& named = known_[identity_];
    std::ranges::copy(naming, named.cells.begin());
    const Role role = is_ours_ && !is_tt_metal_firmware(text(file_))
                          ? role_by_source(text(file_), *type == MarkerType::kZoneTotal)
                          : role_by_tt_metal_name(name);
    named.site = sites_.intern({name, std::string(text(file_)), line, role});
    named.type = *type;
    named.role = row_role_of(sites_[named.site].role, *type);
    is_ours_ = is_ours_ || SiteTable::is_built_in(named.site);
    return &named;
  }

  // The oldest logs have no names: 1 and 4 bound the firmware zone, and 2 and 3 the kernel's.
  [[gnu::noinline]] void name_by_timer(Risc risc, LogRow& row) {
    const auto timer = count<uint32_t>(required("timer_id"));
    if (timer < 1 || timer > 4) {
      row.site = sites_.intern({fmt::format("timer {}", timer)});
      return;
    }
    const Role role = timer == 1 || timer == 4 ? Role::kFirmware : Role::kKernel;
    const std::string_view family = name_of(risc, run_).substr(0, name_of(risc, run_).find('_'));
    row.site =
        sites_.intern({fmt::format("{}-{}", family, role == Role::kKernel ? "KERNEL" : "FW"), "", 0, role});
    row.type = timer <= 2 ? MarkerType::kZoneStart : MarkerType::kZoneEnd;
    row.role = row_role_of(role, row.type);
  }

  const TableReader& table_;
  RunInfo& run_;
  SiteTable& sites_;
  BadCells& bad_cells_;
  size_t device_ = required("PCIe slot");
  size_t x_ = required("core_x");
  size_t y_ = required("core_y");
  size_t risc_ = required("RISC processor type");
  size_t time_ = required("time[cycles since reset]");
  std::optional<size_t> timer_ = table_.column("timer_id");
  std::optional<size_t> data_ = either("data", "stat value");
  std::optional<size_t> op_id_ = table_.column("run host ID");
  std::optional<size_t> trace_ = table_.column("trace id");
  std::optional<size_t> replay_ = table_.column("trace id counter");
  std::optional<size_t> name_ = table_.column("zone name");
  std::optional<size_t> type_ = either("type", "zone phase");
  std::optional<size_t> line_ = table_.column("source line");
  std::optional<size_t> file_ = table_.column("source file");
  std::optional<size_t> meta_ = table_.column("meta data");
  bool is_ours_ = false;  // by its title or by a zone of our own firmware, so names mean nothing in it
  std::string complaint_;
  std::array<SpelledRisc, 64> riscs_;
  std::string identity_;
  std::unordered_map<std::string, Named> known_;
  std::array<const Named*, 1 << kRecentBits> recent_{};
};

}  // namespace

void read_log_rows(TableReader& table, Profile& profile, RowSorter& rows) {
  BadCells bad_cells(table, profile.findings);
  RowParser parser(table, profile, bad_cells);
  profile.run.chip = chip_in_titles(table);
  profile.findings.name_places_by(profile.run);
  parser.note_chip(profile.run.chip);
  BadRows bad_rows(table, profile.findings);
  uint64_t good_rows = 0;
  while (table.next()) {
    if (rows.add([&](LogIds& ids, LogRow& row) { return parser.parse(ids, row); })) {
      ++good_rows;
    } else {
      bad_rows.add(parser.complaint());
    }
  }
  bad_rows.finish(good_rows);
  bad_cells.finish();
  profile.findings.name_places_by(profile.run);
  if (!profile.run.chip.has_clock) {
    profile.findings.add({FindingKind::kDoubtfulClock,
                          table.name() +
                              ": the clock is 0 MHz, as on a simulator, so each cycle is shown as 1 ns; for "
                              "real times, write the chip's clock in the first line"});
  }
  rows.finish();
  std::set<uint16_t> devices;
  for (const auto& [ids, group] : rows.groups()) devices.insert(ids.device);
  profile.run.devices = devices.size();
}

}  // namespace opstamp
