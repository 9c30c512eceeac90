#include "host/render/arrow/batches.hpp"

#include <fmt/core.h>

#include <cmath>
#include <limits>

#include "host/base/error.hpp"
#include "host/query/tables/zone_facts.hpp"

namespace opstamp::arrow {
namespace {

using tables::Column;

// Offsets into text are 31 bits wide.
constexpr size_t kMostTextBytes = 1 << 29;

[[noreturn]] void refuse_number(uint64_t number) {
  throw Error(
      fmt::format("the number {} is too large for a signed column; `export --format tables` has it", number));
}

template <typename T>
[[gnu::always_inline]] inline void add_count(Numbers<T>& column, const std::optional<uint64_t>& number) {
  if (!number) return column.add_null();
  if (*number > static_cast<uint64_t>(std::numeric_limits<T>::max())) refuse_number(*number);
  column.add(static_cast<T>(*number));
}

using Builder = std::variant<Numbers<int64_t>, Numbers<int32_t>, Numbers<uint64_t>, Numbers<double>, Texts>;

Builder builder_for(Column::Type type) {
  switch (type) {
    case Column::kCount: return Numbers<int64_t>();
    case Column::kSmall: return Numbers<int32_t>();
    case Column::kBits: return Numbers<uint64_t>();
    case Column::kReal: return Numbers<double>();
    default: return Texts();
  }
}

template <typename T>
void add_cell(Numbers<T>& column, const tables::Cell& cell) {
  const uint64_t* number = std::get_if<uint64_t>(&cell);
  add_count(column, number != nullptr ? std::optional(*number) : std::nullopt);
}

void add_cell(Numbers<double>& column, const tables::Cell& cell) {
  if (const uint64_t* count = std::get_if<uint64_t>(&cell)) return column.add(static_cast<double>(*count));
  const double* number = std::get_if<double>(&cell);
  number != nullptr&& std::isfinite(*number) ? column.add(*number) : column.add_null();
}

void add_cell(Texts& column, const tables::Cell& cell) {
  const std::string_view* text = std::get_if<std::string_view>(&cell);
  text != nullptr ? column.add(*text) : column.add_null();
}

void each_batch_of_cells(const Store& store, const tables::Table& table, size_t most_rows,
                         const BatchHandler& handle) {
  std::vector<Builder> columns;
  columns.reserve(table.columns.size());
  for (const Column& column : table.columns) columns.push_back(builder_for(column.type));
  size_t rows = 0;
  const auto send = [&] {
    std::vector<Parts> parts;
    parts.reserve(columns.size());
    for (Builder& column : columns)
      parts.push_back(std::visit([](auto& builder) { return builder.finish(); }, column));
    rows = 0;
    handle(batch_of(parts));
  };
  table.each_row(store, [&](std::span<const tables::Cell> cells) {
    bool is_full = ++rows == most_rows;
    for (size_t i = 0; i < cells.size(); ++i) {
      std::visit([&](auto& builder) { add_cell(builder, cells[i]); }, columns[i]);
      const Texts* texts = std::get_if<Texts>(&columns[i]);
      is_full = is_full || (texts != nullptr && texts->bytes() > kMostTextBytes);
    }
    if (is_full) send();
  });
  if (rows != 0) send();
}

// Every batch has the same dictionary, with each text once.
class Labels {
 public:
  Labels(size_t count, auto text_of) {
    std::map<std::string_view, int32_t> numbers;
    Texts texts;
    for (size_t i = 0; i < count; ++i) {
      const auto [entry, is_new] = numbers.try_emplace(text_of(i), numbers.size());
      if (is_new) texts.add(entry->first);
      indexes_.push_back(entry->second);
    }
    dictionary_ = std::make_shared<Parts>(texts.finish());
  }

  void add(size_t number) { rows_.add(indexes_[number]); }
  void reserve(size_t rows) { rows_.reserve(rows); }
  Parts finish() {
    Parts parts = rows_.finish();
    parts.dictionary = dictionary_;
    return parts;
  }

 private:
  std::vector<int32_t> indexes_;
  std::shared_ptr<const Parts> dictionary_;
  Numbers<int32_t> rows_;
};

// The largest table by far, so it is built without cells.
class ZoneBatches {
 public:
  explicit ZoneBatches(const SiteTable& sites)
      : sites_(sites),
        name_(sites.size(), [&](size_t i) -> std::string_view { return site(i).name; }),
        role_(sites.size(), [&](size_t i) { return kRoleNames.at(static_cast<size_t>(site(i).role)); }),
        file_(sites.size(), [&](size_t i) -> std::string_view { return site(i).file; }),
        state_(tables::kZoneStates.size(), [](size_t i) { return tables::kZoneStates.at(i); }) {}

  void add(const tables::KeyedRun& keyed, const tables::ZoneFacts& facts) {
    const uint32_t line = sites_[facts.site].line;
    add_count(zone_, facts.key);
    add_count(op_, keyed.op);
    op_id_.add(value_of(keyed.run.origin.op_id));
    add_count(track_, keyed.track);
    for (Labels* labels : {&name_, &role_, &file_}) labels->add(index_of(facts.site));
    line != 0 ? add_count(line_, line) : line_.add_null();
    add_count(depth_, facts.depth);
    add_count(parent_, facts.parent);
    add_count(begin_, facts.begin_cycle);
    add_count(cycles_, facts.cycles);
    add_count(running_, facts.running_cycles);
    add_count(self_, facts.self_cycles);
    add_count(corrected_, facts.corrected_cycles);
    state_.add(facts.state);
    has_own_running_ = has_own_running_ || facts.running_cycles != facts.cycles;
  }

  void reserve(size_t rows) {
    std::apply([&](auto&... column) { (column.reserve(rows), ...); }, columns());
  }

  Owned<Array> finish() {
    constexpr size_t kCycles = 11;
    std::vector<Parts> parts =
        std::apply([](auto&... column) { return std::vector{column.finish()...}; }, columns());
    if (!std::exchange(has_own_running_, false)) parts[kCycles + 1] = parts[kCycles];
    return batch_of(parts);
  }

 private:
  using Counts = Numbers<int64_t>;
  using Smalls = Numbers<int32_t>;

  const Site& site(size_t number) const { return sites_[SiteId{static_cast<uint32_t>(number)}]; }
  // In the table's order.
  std::tuple<Counts&, Smalls&, Counts&, Smalls&, Labels&, Labels&, Labels&, Smalls&, Smalls&, Counts&,
             Counts&, Counts&, Counts&, Counts&, Counts&, Labels&>
  columns() {
    return {zone_,  op_,     op_id_, track_,  name_,    role_, file_,      line_,
            depth_, parent_, begin_, cycles_, running_, self_, corrected_, state_};
  }

  const SiteTable& sites_;
  Labels name_, role_, file_, state_;
  Counts zone_, op_id_, parent_, begin_, cycles_, running_, self_, corrected_;
  Smalls op_, track_, line_, depth_;
  bool has_own_running_ = false;
};

}  // namespace

void each_batch(const Store& store, const tables::Table& table, size_t rows, const BatchHandler& handle) {
  if (table.name != "zones") return each_batch_of_cells(store, table, rows, handle);
  ZoneBatches zones(store.profile.sites);
  size_t added = 0;
  tables::each_zone(store, [&](const tables::KeyedRun& keyed, const tables::ZoneFacts& facts) {
    if (added == 0) zones.reserve(std::min<uint64_t>(rows, store.profile.markers));
    zones.add(keyed, facts);
    if (++added != rows) return;
    added = 0;
    handle(zones.finish());
  });
  if (added != 0) handle(zones.finish());
}

}  // namespace opstamp::arrow
