// The `hotspots` table: what each RISC's instructions cost in each op, and the code that they are.
#pragma once

#include <unordered_map>

#include "host/base/code_records.hpp"

namespace opstamp {

// An entry that a damaged capture lacks reads as an empty one, as does number 0.
class CodeProfile {
 public:
  struct Run {
    RiscAddress where;
    uint32_t serial = 0;  // of its launch, or 0
    std::optional<OpId> op_id;
    uint64_t op_number = 0;
    uint32_t costs_number = 0;
  };

  void add(const CodeTable& table);
  void add(const CodeRun& run);
  // Call it once the runs have their serials.
  void index_launches();

  // Its runs on all devices.
  std::vector<const Run*> runs_of(uint32_t serial) const;
  CodeCosts costs(uint32_t number) const;

  const std::string& name(uint32_t number) const { return entry(names_, number); }
  const CodeLine& line(uint32_t number) const { return entry(lines_, number); }
  const CodeFunction& function(uint32_t number) const { return entry(functions_, number); }
  const CodeScope& scope(uint32_t number) const { return entry(scopes_, number); }
  const CodeInstruction& instruction(uint32_t number) const { return entry(instructions_, number); }

  std::string_view function_name(uint32_t number) const;
  const std::string& file_of(uint32_t line_number) const { return name(line(line_number).file); }
  // "norm.cpp:4", without its folders, or nothing.
  std::string place_of(uint32_t line_number) const;
  // If no disassembly was recorded, its word in hex.
  std::string text_of(uint32_t instruction_number) const;

  std::vector<Run> runs;
  std::vector<std::string> notes;
  bool has_cycles = true;

 private:
  template <typename Entry>
  using Numbered = std::unordered_map<uint32_t, Entry>;

  template <typename Entry>
  static const Entry& entry(const Numbered<Entry>& entries, uint32_t number) {
    static const Entry kEmpty;
    const auto found = entries.find(number);
    return found != entries.end() ? found->second : kEmpty;
  }

  Numbered<std::string> names_, disassembly_, packed_costs_;
  Numbered<CodeLine> lines_;
  Numbered<CodeFunction> functions_;
  Numbered<CodeScope> scopes_;
  Numbered<CodeInstruction> instructions_;
  std::vector<std::pair<uint32_t, size_t>> by_serial_;
};

}  // namespace opstamp
