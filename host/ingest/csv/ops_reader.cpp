#include "host/ingest/csv/ops_reader.hpp"

#include <fmt/core.h>

#include "host/base/text.hpp"

namespace opstamp {
namespace {

constexpr std::array kChipColumns{
    "DEVICE ARCH", "AVAILABLE WORKER CORE COUNT", "CHIP CLOCK [MHz]", "CHIP", "CHIP CORE COUNT", "CHIP CPU"};

}  // namespace

OpKind kind_of_listed_op(std::string_view op_type, std::string_view name) {
  if (op_type.empty())
    return name.find("(torch)") == std::string_view::npos ? OpKind::kDevice : OpKind::kHost;
  const std::string type = column_key(op_type);
  if (type == "signpost") return OpKind::kSignpost;
  return type == "pythonfallback" || type == "ttdnncpu" ? OpKind::kHost : OpKind::kDevice;
}

OpsCsvReader::OpsCsvReader(std::span<const std::string> header, bool has_decimal_comma, Ops& ops)
    : ops_(ops),
      has_decimal_comma_(has_decimal_comma),
      name_(find_name_column(header)),
      is_device_only_(!find_column(header, kOpsKeyColumn)),
      type_(find_column(header, "OP TYPE")),
      findings_(find_column(header, "FINDINGS")),
      description_(header, has_decimal_comma),
      recordings_(header),
      firmware_{find_column(header, "DEVICE FW START CYCLE"), find_column(header, "DEVICE FW END CYCLE"),
                find_column(header, "DEVICE FW DURATION [ns]")} {
  for (const auto& [name, column] : {std::pair("GLOBAL CALL COUNT", &ops.op_id),
                                     {"DEVICE ID", &ops.device},
                                     {"CORE COUNT", &ops.cores},
                                     {"METAL TRACE REPLAY SESSION ID", &ops.replay},
                                     {"METAL TRACE ID", &ops.trace_id},
                                     {"AVAILABLE WORKER CORE COUNT", &ops.available_cores},
                                     {"SUB DEVICE ID", &ops.sub_device},
                                     {"MARKERS LOST", &ops.lost_markers}}) {
    if (const Place place = find_column(header, name)) counts_.emplace_back(*place, column);
  }
  // A column's later name overrules its earlier one, in a row that has both.
  for (const auto& [name, column] : {std::pair("HOST START TS", &ops.listed_start_ns),
                                     {"DEVICE TRACE KERNEL DURATION [ns]", &ops.kernel_ns},
                                     {"OP TO OP TRISC LATENCY [ns]", &ops.gap_ns},
                                     {"OP TO OP DM LATENCY [ns]", &ops.gap_ns},
                                     {"PM IDEAL [ns]", &ops.ideal_ns},
                                     {"DEVICE KERNEL DURATION PER CORE MIN [ns]", &ops.core_min_ns},
                                     {"HOST DURATION [ns]", &ops.host_ns},
                                     {"DEVICE KERNEL DURATION [ns]", &ops.kernel_ns},
                                     {"OP TO OP LATENCY [ns]", &ops.gap_ns},
                                     {"DEVICE KERNEL DURATION PER CORE MAX [ns]", &ops.core_max_ns},
                                     {"DEVICE KERNEL DURATION PER CORE AVG [ns]", &ops.core_mean_ns}}) {
    if (const Place place = find_column(header, name)) numbers_.emplace_back(*place, column);
  }
  // Those that start with "PM " come from a model, and not from counters.
  for (size_t place = 0; place < header.size(); ++place) {
    const std::string key = column_key(header[place]);
    if ((key.ends_with("(%)") || key.ends_with("(ratio)")) && !key.starts_with("pm"))
      measures_.emplace_back(place, header[place]);
  }
  for (size_t i = 0; i < chip_.size(); ++i) chip_.at(i).first = find_column(header, kChipColumns.at(i));
}

// Only a gap may be negative, where ops overlap. A host's start is only sorted by, and a model's time is in
// no total.
std::string_view OpsCsvReader::fault_in_time(const NullableColumn<double>* column, std::string_view cell,
                                             std::optional<double> ns) const {
  if (column == &ops_.listed_start_ns || column == &ops_.ideal_ns || is_blank_number(cell)) return "";
  if (!ns) return "is not a number";
  if (is_ambiguous_number(plain_name(cell), has_decimal_comma_))
    return "may be grouped digits or a fraction; save the file with plain digits";
  if (*ns < 0 && column != &ops_.gap_ns) return "is negative";
  if (column == &ops_.gap_ns) return std::abs(*ns) > 365 * kDayNs ? "is longer than a year" : "";
  return *ns > kDayNs ? "is longer than a day" : "";
}

void OpsCsvReader::append(std::span<const std::string_view> cells, BadCells* bad_cells) {
  cells_ = cells;
  const size_t row = ops_.append(kind_of_listed_op(text(type_), text(name_)),
                                 is_device_only_ && text(name_).empty() ? kUnnamedOp : text(name_));
  if (ops_.kind(row) == OpKind::kDevice && recordings_.looks_like_one(cells)) recording_rows_.push_back(row);
  for (const auto& [place, column] : counts_) column->set(row, parse_count(cells[place], has_decimal_comma_));
  for (const auto& [place, column] : numbers_) {
    const std::optional<double> ns = number_in(cells[place], has_decimal_comma_);
    const std::string_view fault = fault_in_time(column, cells[place], ns);
    if (fault.empty()) column->set(row, ns);
    if (!fault.empty() && bad_cells != nullptr) bad_cells->add(place, fault);
  }
  // tt-metal writes 1 for an op that it has no model of.
  if (ops_.ideal_ns[row] <= 1) ops_.ideal_ns.reset(row);
  for (const auto& [place, name] : measures_) {
    if (const std::optional<double> value =
            cells[place].empty() ? std::nullopt : number_in(cells[place], has_decimal_comma_))
      ops_.measures.add(row, {Measure::Kind::kListed, name, 1, *value});
  }
  ops_.findings.set(row, text(findings_));
  append_description(row);
  note_chip();
}

void OpsCsvReader::append_description(size_t row) {
  description_.write_key(cells_, key_);
  const auto [known, is_new] = known_.try_emplace(key_);
  if (is_new) {
    description_.read(cells_, ops_.descriptions.emplace_back());
    known->second = &ops_.descriptions.back();
  }
  ops_.described_by.set(row, known->second);
}

void OpsCsvReader::note_chip() {
  for (auto& [place, cell] : chip_) {
    if (cell.empty() && !is_blank_number(text(place))) cell = text(place);
  }
  // A row gives its firmware's span both in cycles and in ns. The longest is the least rounded.
  const double ns = number_in(text(firmware_[2]), has_decimal_comma_).value_or(0);
  if (ns <= longest_firmware_ns_) return;
  const auto cycle = [&](Place place) {
    return parse_count(plain_number(text(place), has_decimal_comma_), false);
  };
  const std::optional<uint64_t> first = cycle(firmware_[0]);
  const std::optional<uint64_t> last = cycle(firmware_[1]);
  if (!first || !last || *last <= *first) return;
  longest_firmware_ns_ = ns;
  implied_mhz_ = 1000 * static_cast<double>(*last - *first) / ns;
}

void OpsCsvReader::finish() {
  const auto& [arch, workers, clock, our_arch, our_cores, cpu] = chip_;
  const auto number = [&](const auto& column) { return number_in(column.second, has_decimal_comma_); };
  ChipFacts& chip =
      ops_.chip = {.arch = arch.second.empty() ? our_arch.second : arch.second, .cpu = cpu.second};
  chip.workers = number(chip.arch == Chip().arch ? our_cores : workers);
  // A row counts only the cores of its own sub-device.
  for (size_t row = 0; row < ops_.size() && chip.arch != Chip().arch; ++row) {
    if (const auto cores = ops_.available_cores[row])
      chip.workers = std::max(chip.workers.value_or(0), static_cast<double>(*cores));
  }
  if (recordings_.are_possible()) {
    for (const size_t row : recording_rows_) ops_.is_recording.set(row, true);
  }
  chip.clock_mhz = number(clock) ? number(clock) : implied_mhz_;
}

void add_listed_findings(const Ops& ops, Profile& profile) {
  for (size_t row = 0; row < ops.size(); ++row) {
    profile.lost_markers += ops.lost_markers.or_zero(row);
    const std::string cell = in_capitals(ops.findings[row]);
    for (size_t kind = 0; !cell.empty() && kind < kFindingTypes.size(); ++kind) {
      if (cell.find(in_capitals(kFindingTypes.at(kind).name)) == std::string::npos) continue;
      const std::optional<uint64_t> id = ops.op_id[row];
      profile.findings.add(
          {.kind = static_cast<FindingKind>(kind),
           .message = fmt::format("op {}\"{}\" has it in its FINDINGS cell",
                                  id ? fmt::format("{} ", *id) : "", ops.name[row]),
           .op_id = id && *id <= UINT32_MAX ? std::optional(static_cast<OpId>(*id)) : std::nullopt});
    }
  }
}

Ops read_ops_csv(TableReader& table, Findings& findings) {
  Ops ops;
  OpsCsvReader reader(table.header(), table.has_decimal_comma(), ops);
  BadCells bad_cells(table, findings);
  each_good_op_row(table, findings, [&] { reader.append(table.cells(), &bad_cells); });
  bad_cells.finish();
  reader.finish();
  return ops;
}

}  // namespace opstamp
