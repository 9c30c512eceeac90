#include "host/ingest/expect/expected_ops.hpp"

#include <fmt/core.h>

#include "host/base/encoding.hpp"
#include "host/base/error.hpp"
#include "host/base/files.hpp"
#include "host/base/text.hpp"
#include "host/ingest/csv/ops_sheet.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kMaxExpectBytes = uint64_t{4} << 30;
constexpr std::string_view kIdColumn = "GLOBAL CALL COUNT";

// With its name as we write it, if the column describes the op and not its times.
std::optional<std::string> host_column(const std::string& column) {
  const std::string name = in_capitals(column);
  const bool is_tensor = name.starts_with("INPUT_") || name.starts_with("OUTPUT_");
  if (is_tensor && name.size() > 2 && name[name.size() - 2] == '_') return name + "_PAD[LOGICAL]";
  if (is_tensor || name == "ATTRIBUTES" || name == "MATH FIDELITY" || name.starts_with("PROGRAM "))
    return name;
  return std::nullopt;
}

std::vector<ExpectedOp> expected_in(const OpsSheet& sheet, const std::string& name, Findings& findings) {
  const SheetColumn id(sheet, kIdColumn);
  const SheetColumn device(sheet, "DEVICE ID");
  const SheetColumn code(sheet, kOpsKeyColumn);
  const SheetColumn type(sheet, "OP TYPE");
  const SheetColumn replay(sheet, "METAL TRACE REPLAY SESSION ID");
  std::vector<std::optional<std::string>> host_columns;
  for (const std::string& column : sheet.columns) host_columns.push_back(host_column(column));
  std::vector<ExpectedOp> ops;
  for (const std::vector<std::string>& row : sheet.rows) {
    const std::string kind = column_key(type.text(row));
    if ((!kind.empty() && kind != "ttdnndevice") || !id.count(row)) continue;
    if (*id.count(row) > UINT32_MAX || device.count(row) > UINT16_MAX) {
      findings.add(
          {FindingKind::kCorruptData,
           fmt::format("{}: op {} was skipped, since its id or device is too large", name, id.text(row))});
      continue;
    }
    HostCells cells;
    for (size_t i = 0; i < row.size(); ++i) {
      if (host_columns[i] && !row[i].empty()) cells.emplace(*host_columns[i], row[i]);
    }
    ExpectedOp& op =
        ops.emplace_back(ExpectedOp{device.count(row), OpId{static_cast<uint32_t>(*id.count(row))}});
    if (replay.exists()) op.replay = replay.count(row).value_or(0);
    op.name = code.text(row);
    op.cells = std::make_shared<HostCells>(std::move(cells));
  }
  return ops;
}

}  // namespace

std::vector<ExpectedOp> read_expected_ops(const std::filesystem::path& path, Findings& findings) {
  const std::string name = path.string();
  const std::string text = to_utf8(read_file(path, kMaxExpectBytes));
  std::vector<ExpectedOp> ops;
  if (TableReader table(source_of(text), name, std::array{kIdColumn}); !table.header().empty()) {
    ops = expected_in(read_ops_sheet(table, findings), name, findings);
  } else {
    ops = parse_host_log(text, name, findings);
  }
  if (ops.empty()) {
    throw Error(fmt::format(
        "{}: it lists no launch; --expect takes an ops CSV with \"{}\", or tt-metal's tracy_ops_data.csv",
        name, kIdColumn));
  }
  return ops;
}

}  // namespace opstamp
