#include "host/store/code_profile.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "host/base/source_place.hpp"

namespace opstamp {

void CodeProfile::add(const CodeTable& table) {
  const auto keep = [](auto& kept, const auto& entries) {
    for (const auto& entry : entries) {
      if (entry.number != 0) kept.emplace(entry.number, entry);
    }
  };
  keep(lines_, table.lines);
  keep(functions_, table.functions);
  keep(scopes_, table.scopes);
  keep(instructions_, table.instructions);
  for (const CodeName& name : table.names) names_.emplace(name.number, name.text);
  for (const CodeName& text : table.disassembly) disassembly_.emplace(text.number, text.text);
  notes.insert(notes.end(), table.notes.begin(), table.notes.end());
}

void CodeProfile::add(const CodeRun& run) {
  runs.push_back({run.where, run.serial, run.op_id, run.op_number, run.costs_number});
  has_cycles = has_cycles && run.has_cycles;
  if (!run.packed_costs.empty()) packed_costs_.emplace(run.costs_number, run.packed_costs);
}

void CodeProfile::index_launches() {
  for (size_t place = 0; place < runs.size(); ++place) by_serial_.emplace_back(runs[place].serial, place);
  std::ranges::sort(by_serial_);
}

std::vector<const CodeProfile::Run*> CodeProfile::runs_of(uint32_t serial) const {
  std::vector<const Run*> found;
  for (auto next = std::ranges::lower_bound(by_serial_, std::pair(serial, size_t{0}));
       next != by_serial_.end() && next->first == serial; ++next)
    found.push_back(&runs[next->second]);
  return found;
}

CodeCosts CodeProfile::costs(uint32_t number) const {
  const std::string& packed = entry(packed_costs_, number);
  return packed.empty() ? CodeCosts() : unpack_costs(packed);
}

std::string_view CodeProfile::function_name(uint32_t number) const {
  const std::string& own = name(function(number).name);
  return own.empty() ? std::string_view("(unknown code)") : own;
}

std::string CodeProfile::place_of(uint32_t line_number) const {
  if (line(line_number).line == 0) return "";
  return short_place(file_of(line_number), line(line_number).line);
}

std::string CodeProfile::text_of(uint32_t instruction_number) const {
  const std::string& text = entry(disassembly_, instruction_number);
  const CodeInstruction& own = instruction(instruction_number);
  return !text.empty() || own.image == 0 ? text : fmt::format(".insn {:#x}", own.word);
}

}  // namespace opstamp
