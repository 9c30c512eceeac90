#include "host/import/log_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "host/import/bad_rows.hpp"
#include "host/import/ops_sheet.hpp"
#include "host/model/error.hpp"
#include "host/model/text.hpp"

namespace opstamp {
namespace {

using Role = LogRow::Role;

// What follows `label` in a title line: a word, or else a number, which may have a decimal comma.
std::string_view after(std::string_view title, std::string_view label, bool is_number) {
  const size_t at = in_capitals(title).find(label);
  if (at == std::string::npos) return "";
  title.remove_prefix(at + label.size());
  title.remove_prefix(std::min(title.size(), title.find_first_not_of(": \t")));
  title = title.substr(
      0, is_number ? title.find_first_not_of("0123456789.,") : title.find_first_of(",;\t|\" \r"));
  return title.substr(0, title.find_last_not_of(",.") + 1);
}

Chip read_chip(const TableReader& table) {
  Chip chip{"unknown", 0, 1, 0};
  for (const std::string& title : table.titles()) {
    if (const std::string_view arch = after(title, "ARCH:", false); !arch.empty()) chip.arch = arch;
    const auto number = [&](std::string_view label) {
      return parse_number(after(title, label, true), true).value_or(0);
    };
    const double mhz = number("CHIP_FREQ[MHZ]") + 1000 * number("CHIP CLOCK IS AT");
    if (mhz >= 1 && mhz <= kMaxClockMhz) chip.clock_mhz = std::lround(mhz);
    chip.grid_x = std::max<uint32_t>(chip.grid_x, std::min(number("MAX COMPUTE CORES"), 1e6));
  }
  if (chip.clock_mhz == 0) {
    throw Error(table.name() +
                ": no line above the header gives the clock, so cycles cannot become ns; restore the first "
                "line, such as \"ARCH: wormhole_b0, CHIP_FREQ[MHz]: 1000\"");
  }
  return chip;
}

std::optional<Risc> risc_named(std::string_view cell) {
  for (uint8_t index = 0; index < kRiscKinds; ++index) {
    if (cell == name_of(Risc{index})) return Risc{index};
  }
  for (uint8_t index = 0; index < kRiscKinds; ++index) {
    if (column_key(cell) == column_key(name_of(Risc{index}))) return Risc{index};
  }
  return std::nullopt;
}

std::optional<MarkerType> type_named(std::string_view cell) {
  const std::string key = column_key(cell);
  if (key == "zonestart" || key == "begin") return MarkerType::kZoneStart;
  if (key == "zoneend" || key == "end") return MarkerType::kZoneEnd;
  if (key == "zonetotal" || key == "sum") return MarkerType::kZoneTotal;
  if (key.starts_with("tsdata")) return MarkerType::kData;
  return key == "tsevent" ? std::optional(MarkerType::kEvent) : std::nullopt;
}

class RowParser {
 public:
  RowParser(const TableReader& table, SiteTable& sites) : table_(table), sites_(sites) {
    if (name_ && !type_)
      throw Error(table.name() + ": the header has \"zone name\", but neither \"type\" nor \"zone phase\"");
  }

  // Returns what is wrong with the row, or nothing.
  std::string parse(LogKey& key, LogRow& row) {
    const std::vector<std::string_view>& cells = table_.cells();
    const size_t columns = table_.header().size();
    // Unquoted meta data may hold the separator, and an empty last cell may have been dropped.
    if (cells.size() != columns && (meta_ != columns - 1 || cells.size() + 1 < columns ||
                                    (cells.size() < columns && !table_.has_line_end()))) {
      return table_.complaint_about_width();
    }
    complaint_.clear();
    const std::optional<Risc> risc = risc_named(cells[risc_]);
    if (!risc) return fmt::format("\"{}\" is no RISC that opstamp knows", printable(cells[risc_]));
    key = {{count<uint16_t>(device_), {count<uint16_t>(x_), count<uint16_t>(y_)}, *risc},
           OpId{count_or_zero<uint32_t>(op_id_)},
           count_or_zero<uint32_t>(trace_),
           count_or_zero<uint32_t>(replay_),
           !text(trace_).empty()};
    row = {.cycle = count<uint64_t>(time_), .line = static_cast<uint32_t>(table_.line())};
    // A spreadsheet rounds wide values, and a time is still worth having without its value.
    row.value = parse_count(text(data_), table_.has_decimal_comma()).value_or(0);
    if (name_) {
      name_by_cells(row);
    } else {
      name_by_timer(*risc, row);
    }
    if (row.type == MarkerType::kZoneTotal && data_) row.value = count<uint64_t>(*data_);
    return complaint_;
  }

 private:
  size_t required(std::string_view name) const {
    if (const std::optional<size_t> index = table_.column(name)) return *index;
    throw Error(fmt::format("{}: the header has no column \"{}\"", table_.name(), name));
  }

  std::optional<size_t> either(std::string_view name, std::string_view older) const {
    return table_.column(name) ? table_.column(name) : table_.column(older);
  }

  std::string_view text(std::optional<size_t> column) const { return column ? table_.cells()[*column] : ""; }

  template <typename T>
  T count(size_t column) {
    const std::optional<uint64_t> value = parse_count(text(column), table_.has_decimal_comma());
    if (value && *value <= std::numeric_limits<T>::max()) return *value;
    const std::string& name = table_.header()[column];
    complaint_ = value ? fmt::format("\"{}\" is {}, which is too large", name, *value)
                       : complaint_about_count(name, text(column));
    return 0;
  }

  template <typename T>
  T count_or_zero(std::optional<size_t> column) {
    return text(column).empty() ? 0 : count<T>(*column);
  }

  void name_by_cells(LogRow& row) {
    identity_.clear();
    for (const auto& column : {name_, type_, line_, file_}) identity_.append(text(column)).push_back('\0');
    auto known = known_.find(identity_);
    if (known == known_.end()) {
      const std::optional<MarkerType> type = type_named(text(type_));
      if (!type) {
        complaint_ = fmt::format("\"{}\" is no type of marker", printable(text(type_)));
        return;
      }
      const std::string name(plain_name(text(name_)));
      const auto line = static_cast<uint32_t>(parse_count(text(line_), false).value_or(0));
      LogRow named{.site = sites_.intern({name, std::string(text(file_)), line}), .type = *type};
      const std::string capitals = in_capitals(name);
      if (*type <= MarkerType::kZoneEnd && (capitals.ends_with("RISC-FW") || name == "DISPATCH"))
        named.role = Role::kFirmware;
      if (*type <= MarkerType::kZoneEnd && capitals.ends_with("RISC-KERNEL")) named.role = Role::kKernel;
      known = known_.emplace(identity_, named).first;
    }
    row = {row.cycle, row.value, known->second.site, row.line, known->second.type, known->second.role};
  }

  // The oldest logs have no names: 1 and 4 bound the firmware zone, and 2 and 3 the kernel's.
  void name_by_timer(Risc risc, LogRow& row) {
    const auto timer = count<uint32_t>(required("timer_id"));
    if (timer >= 1 && timer <= 4) {
      row.role = timer == 1 || timer == 4 ? Role::kFirmware : Role::kKernel;
      row.type = timer <= 2 ? MarkerType::kZoneStart : MarkerType::kZoneEnd;
    }
    const std::string_view family = name_of(risc).substr(0, name_of(risc).find('_'));
    row.site =
        sites_.intern({row.role == Role::kOther
                           ? fmt::format("timer {}", timer)
                           : fmt::format("{}-{}", family, row.role == Role::kKernel ? "KERNEL" : "FW")});
  }

  const TableReader& table_;
  SiteTable& sites_;
  size_t device_ = required("PCIe slot");
  size_t x_ = required("core_x");
  size_t y_ = required("core_y");
  size_t risc_ = required("RISC processor type");
  size_t time_ = required("time[cycles since reset]");
  std::optional<size_t> data_ = either("data", "stat value");
  std::optional<size_t> op_id_ = table_.column("run host ID");
  std::optional<size_t> trace_ = table_.column("trace id");
  std::optional<size_t> replay_ = table_.column("trace id counter");
  std::optional<size_t> name_ = table_.column("zone name");
  std::optional<size_t> type_ = either("type", "zone phase");
  std::optional<size_t> line_ = table_.column("source line");
  std::optional<size_t> file_ = table_.column("source file");
  std::optional<size_t> meta_ = table_.column("meta data");
  std::string complaint_;
  std::string identity_;
  std::unordered_map<std::string, LogRow> known_;
};

}  // namespace

LogRows read_log_rows(TableReader& table, Profile& profile) {
  RowParser parser(table, profile.sites);
  profile.run.chip = read_chip(table);
  BadRows bad_rows(table, profile.findings);
  LogRows rows;
  auto current = rows.end();
  uint64_t good_rows = 0;
  while (table.next()) {
    LogKey key;
    LogRow row;
    if (const std::string complaint = parser.parse(key, row); !complaint.empty()) {
      bad_rows.add(complaint);
      continue;
    }
    if (current == rows.end() || current->first.tied() != key.tied()) current = rows.try_emplace(key).first;
    current->second.push_back(row);
    ++good_rows;
  }
  bad_rows.finish(good_rows);
  std::set<uint16_t> devices;
  for (auto& [key, list] : rows) {
    devices.insert(key.where.device);
    if (!std::ranges::is_sorted(list, {}, &LogRow::cycle)) std::ranges::stable_sort(list, {}, &LogRow::cycle);
  }
  profile.run.devices = devices.size();
  return rows;
}

}  // namespace opstamp
