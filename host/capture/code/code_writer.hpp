// Writes folded runs to a capture, each after the symbols and source lines that it is the first to need.
#pragma once

#include <set>

#include "host/capture/capture.hpp"
#include "host/capture/code/cycle_folder.hpp"
#include "host/capture/code/disassembly.hpp"
#include "host/capture/code/source_files.hpp"

namespace opstamp::code {

class CodeWriter {
 public:
  // If `has_fresh_sources`, the programs were just built, or found by their sources' content.
  CodeWriter(CaptureWriter& capture, bool has_fresh_sources)
      : capture_(capture), has_fresh_sources_(has_fresh_sources) {}

  // `record` says whose it is.
  void write(CodeRun record, const FoldedRun& run, const CycleFolder& folder);
  // For steps to name it by.
  uint32_t place_number(const FoldedRun::Place& place, const CycleFolder& folder);
  void write(const StepBatch& batch);
  // Writes a CycleFolder's doubts. Call it once for each CycleFolder.
  void write_doubts(const CycleFolder& folder, const RiscAddress& where);
  // A sentence for the user. Repeats are dropped.
  void note(std::string text);
  // Writes the disassembly. The programs must have lasted until then.
  void finish();

 private:
  // Gives each key the next number, and calls add(number) the first time.
  template <typename Key>
  class Numbers {
   public:
    uint32_t of(const Key& key, auto add) {
      const auto [entry, is_new] = numbers_.try_emplace(key, numbers_.size() + 1);
      if (is_new) add(entry->second);
      return entry->second;
    }

   private:
    std::map<Key, uint32_t> numbers_;
  };

  uint32_t name_number(const std::string& text);
  uint32_t line_number(const Program& program, const std::string& file, uint32_t line);
  uint32_t function_number(const Scope& scope, const Instruction& in);
  uint32_t scope_number(const Scope& scope, const Instruction& in);
  uint32_t instruction_number(const Instruction& instruction);
  CodeCosts costs_of(std::span<const FoldedRun::Row> rows, const CycleFolder& folder);
  void write_table(bool only_if_large = false);

  CaptureWriter& capture_;
  bool has_fresh_sources_;
  SourceFiles sources_;
  CodeTable table_;  // that is yet to be written
  Numbers<std::string> names_;
  Numbers<std::tuple<uint32_t, uint32_t>> lines_;
  Numbers<std::pair<uint32_t, uint32_t>> functions_;
  Numbers<std::tuple<std::vector<uint32_t>, uint32_t, std::vector<uint32_t>, bool>> places_;
  std::map<const Scope*, uint32_t> scopes_;
  std::unordered_map<const Instruction*, uint32_t> instructions_;
  std::map<std::pair<uint64_t, uint64_t>, uint32_t> costs_by_hash_;
  uint32_t costs_ = 0;
  std::set<std::string> notes_;
};

}  // namespace opstamp::code
