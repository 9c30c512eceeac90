#pragma once

#include <string>
#include <vector>

namespace opstamp {

// Columns for a terminal, each as wide as its widest cell.
class TextTable {
 public:
  struct Column {
    std::string title;
    bool is_text = false;  // numbers are set to the right
  };

  explicit TextTable(std::vector<Column> columns);

  // A row with one cell is a note, and runs across the columns.
  void add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }
  std::string render() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace opstamp
