#include "host/ingest/expect/expected_ops.hpp"

#include <fmt/core.h>

#include <bit>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/hart_set.hpp"
#include "host/base/text.hpp"
#include "host/ingest/csv/ops_reader.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kMaxExpectBytes = uint64_t{1} << 30;
constexpr std::string_view kIdColumn = "GLOBAL CALL COUNT";

// With its name as we write it, if the column describes the op and not its times.
std::optional<std::string> host_column(const std::string& column) {
  std::string name = in_capitals(column);
  const bool is_tensor = name.starts_with("INPUT_") || name.starts_with("OUTPUT_");
  if (is_tensor && name.size() > 2 && name[name.size() - 2] == '_') return name + "_PAD[LOGICAL]";
  if (is_tensor || name == "ATTRIBUTES" || name == "MATH FIDELITY" || name.starts_with("PROGRAM "))
    return name;
  return std::nullopt;
}

// The cells that describe an op. Rows that have the same ones share them.
class ListedCells {
 public:
  explicit ListedCells(const TableReader& table) : table_(table) {
    for (size_t index = 0; index < table.header().size(); ++index) {
      if (const auto name = host_column(table.header()[index]))
        columns_.push_back({index, *name, holds_numbers(*name)});
    }
  }

  std::shared_ptr<const HostCells> of_row() {
    std::string key;
    for (const Source& column : columns_) key.append(table_.cells()[column.index]) += '\0';
    std::shared_ptr<HostCells>& cells = known_[key];
    if (cells) return cells;
    cells = std::make_shared<HostCells>();
    for (const Source& column : columns_) {
      const std::string_view cell = table_.cells()[column.index];
      if (cell.empty()) continue;
      cells->emplace(column.name, column.is_number ? plain_number(cell, table_.has_decimal_comma())
                                                   : std::string(plain_name(cell)));
    }
    return cells;
  }

 private:
  struct Source {
    size_t index = 0;
    std::string name;
    bool is_number = false;
  };

  const TableReader& table_;
  std::vector<Source> columns_;
  std::unordered_map<std::string, std::shared_ptr<HostCells>> known_;
};

// The cells that say where an op runs, and as which launch. One that cannot be read is a finding.
class HartCells {
 public:
  HartCells(const TableReader& table, Findings& findings)
      : table_(table),
        findings_(findings),
        harts_(find_column(table.header(), "HARTS")),
        count_(find_column(table.header(), "CORE COUNT")),
        serial_(find_column(table.header(), "SERIAL")) {}

  void read(ExpectedOp& op) const {
    op.hart_count = number(count_, "CORE COUNT");
    op.serial = number(serial_, "SERIAL");
    if (text(harts_).empty()) return;
    op.harts = parse_harts(text(harts_)).value_or(0);
    if (op.harts == 0) {
      report("HARTS", harts_,
             "harts from 0 to 63, such as 0-2 5; a spreadsheet turns 0-2 into a date unless the "
             "column is text");
    } else if (op.hart_count != 0 && op.hart_count != static_cast<uint32_t>(std::popcount(op.harts))) {
      report("CORE COUNT", count_, "the number of " + describe_harts(op.harts));
    }
  }

 private:
  using Place = std::optional<size_t>;

  std::string_view text(Place column) const { return column ? plain_name(table_.cells()[*column]) : ""; }

  uint32_t number(Place column, std::string_view name) const {
    const std::optional<uint64_t> value = parse_count(text(column), table_.has_decimal_comma());
    if (value && *value <= UINT32_MAX) return *value;
    if (!text(column).empty() && column == serial_) report(name, column, "a whole number of 32 bits");
    return 0;
  }

  void report(std::string_view name, Place column, const std::string& wanted) const {
    findings_.add(
        {FindingKind::kCorruptData, fmt::format("{}:{}: {} is \"{}\", and should be {}", table_.name(),
                                                table_.line(), name, printable(text(column)), wanted)});
  }

  const TableReader& table_;
  Findings& findings_;
  Place harts_;
  Place count_;
  Place serial_;
};

}  // namespace

void check_list_size(const std::string& name, size_t launches) {
  if (launches > kMaxLaunches)
    throw Error(fmt::format("{}: it lists more than the limit of {}", name, counted(kMaxLaunches, "launch")));
}

std::vector<ExpectedOp> expected_in(TableReader& table, Findings& findings,
                                    std::vector<std::string>* signposts) {
  using Place = std::optional<size_t>;
  const Place id_column = find_column(table.header(), kIdColumn);
  const Place device_column = find_column(table.header(), "DEVICE ID");
  const Place name = find_name_column(table.header());
  const Place type = find_column(table.header(), "OP TYPE");
  const Place replay = find_column(table.header(), "METAL TRACE REPLAY SESSION ID");
  const auto text = [&](Place column) { return column ? plain_name(table.cells()[*column]) : ""; };
  const auto count = [&](Place column) { return parse_count(text(column), table.has_decimal_comma()); };
  ListedCells cells(table);
  const HartCells harts(table, findings);
  RecordingRows recordings(table.header());
  std::vector<ExpectedOp> ops;
  each_good_op_row(table, findings, [&] {
    const std::optional<uint64_t> id = count(id_column);
    const OpKind kind = kind_of_listed_op(text(type), text(name));
    if (kind == OpKind::kSignpost && signposts != nullptr) signposts->emplace_back(text(name));
    if (kind != OpKind::kDevice || !id) return;
    if (*id > UINT32_MAX || count(device_column) > UINT16_MAX) {
      return findings.add(
          {FindingKind::kCorruptData,
           fmt::format("{}: op {} was skipped, since its id or device is too large", table.name(), *id)});
    }
    check_list_size(table.name(), ops.size() + 1);
    ops.push_back({count(device_column), OpId{static_cast<uint32_t>(*id)}, std::nullopt,
                   std::string(text(name)), cells.of_row()});
    harts.read(ops.back());
    if (replay) ops.back().replay = count(replay).value_or(0);
    if (signposts != nullptr) ops.back().signposts_before = signposts->size();
    ops.back().is_optional = recordings.looks_like_one(table.cells());
  });
  if (!recordings.are_possible()) {
    for (ExpectedOp& op : ops) op.is_optional = false;
  }
  return ops;
}

std::vector<ExpectedOp> read_expected_ops(const std::filesystem::path& path, Findings& findings,
                                          std::vector<std::string>* signposts) {
  const std::string name = path.string();
  std::string text = read_text_file(path, kMaxExpectBytes);
  if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
  std::vector<ExpectedOp> ops;
  if (TableReader table(source_of(text), name, std::array{kIdColumn}); !table.header().empty()) {
    ops = expected_in(table, findings, signposts);
  } else {
    ops = parse_host_log(text, name, findings, signposts);
  }
  if (ops.empty()) {
    throw Error(fmt::format(
        "{}: it lists no launch; --expect takes an ops CSV with \"{}\", or tt-metal's tracy_ops_data.csv",
        name, kIdColumn));
  }
  return ops;
}

}  // namespace opstamp
