// A table for a terminal whose rows start with costs.
#pragma once

#include "host/query/hotspots/rows.hpp"
#include "host/render/text/text_table.hpp"

namespace opstamp::hotspots {

// Of the cycles that the RISCs were awake: "12.5%".
std::string share_text(const CodeCost& cost, const CallTree& tree);
// "~" marks an estimate.
std::string calls_text(const Calls& calls);

// It leaves out the columns that the profile has nothing for.
class CostTable {
 public:
  // These follow the costs.
  CostTable(const CallTree& tree, const std::vector<std::string>& titles);

  void add(const Row& row, const std::vector<std::string>& texts);
  // A row with no costs.
  void add_texts(const std::vector<std::string>& texts);
  void add_note(std::string text) { table_.add({std::move(text)}); }
  std::string render() const { return table_.render(); }

 private:
  struct Cell {
    TextTable::Column column;
    std::string text;
  };

  std::vector<Cell> cells_of(const Row& row) const;
  std::vector<TextTable::Column> columns_for(const std::vector<std::string>& titles) const;

  const CallTree& tree_;
  TextTable table_;
};

}  // namespace opstamp::hotspots
