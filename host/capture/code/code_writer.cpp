#include "host/capture/code/code_writer.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <algorithm>
#include <utility>

#include "host/base/text.hpp"
#include "host/capture/code/program.hpp"

namespace opstamp::code {
namespace {

// These keep a chunk far below its limit.
constexpr size_t kRowsInARun = 1 << 16;
constexpr size_t kEntriesInATable = 1 << 12;
constexpr size_t kMaxNameBytes = 1000;
constexpr size_t kRememberedCosts = 1 << 16;

// The place among `out` of a node of `tree`, which is added with those above it.
uint32_t place_of(uint32_t node, const auto& tree, auto item_of, std::map<uint32_t, uint32_t>& places,
                  std::vector<CodeCosts::Node>& out) {
  std::vector<uint32_t> missing;
  for (uint32_t next = node; !places.contains(next); next = tree[next].parent) missing.push_back(next);
  for (; !missing.empty(); missing.pop_back()) {
    out.push_back({places[tree[missing.back()].parent], item_of(tree[missing.back()])});
    places[missing.back()] = out.size();
  }
  return places[node];
}

}  // namespace

void CodeWriter::note(std::string text) {
  if (notes_.insert(text).second) table_.notes.push_back(std::move(text));
}

uint32_t CodeWriter::name_number(const std::string& text) {
  return names_.of(text, [&](uint32_t number) {
    table_.names.push_back({number, std::string(first_bytes(text, kMaxNameBytes))});
  });
}

uint32_t CodeWriter::line_number(const Program& program, const std::string& file, uint32_t line) {
  if (file.empty() || line == 0) return 0;
  const SourceFiles::File& source = sources_.find(program.elf(), file);
  const uint32_t name = name_number(source.path);
  return lines_.of({name, line}, [&](uint32_t number) {
    CodeLine& entry = table_.lines.emplace_back(CodeLine{number, name, line});
    if (line > source.lines.size()) return;
    entry.text = source.lines[line - 1];
    if (source.is_newer && !has_fresh_sources_)
      note(fmt::format("{} is newer than {}, so its lines may have moved.", source.path, program.name()));
  });
}

// Assembly has no declarations, so its routines go by their first lines.
uint32_t CodeWriter::function_number(const Scope& scope, const Instruction& in) {
  const DeclaredFunction& function = scope.function;
  uint32_t line = line_number(*in.program, function.file, function.line);
  const Instruction* first = in.program->at(in.routine->part_of.value_or(in.routine->address));
  if (line == 0 && scope.depth == 0 && first != nullptr && first->file != nullptr)
    line = line_number(*in.program, *first->file, first->line);
  const uint32_t name = name_number(function.name);
  return functions_.of({name, line}, [&](uint32_t number) {
    table_.functions.push_back({number, name, line, is_library(function), in.routine->is_prologue()});
  });
}

uint32_t CodeWriter::scope_number(const Scope& scope, const Instruction& in) {
  if (const auto found = scopes_.find(&scope); found != scopes_.end()) return found->second;
  CodeScope entry{.function = function_number(scope, in)};
  if (scope.caller != nullptr) {
    entry.caller = scope_number(*scope.caller, in);
    entry.call_line = line_number(*in.program, scope.call->file, scope.call->line);
  }
  entry.number = scopes_.size() + 1;
  table_.scopes.push_back(entry);
  return scopes_[&scope] = entry.number;
}

uint32_t CodeWriter::instruction_number(const Instruction& instruction) {
  const auto [entry, is_new] = instructions_.try_emplace(&instruction, instructions_.size() + 1);
  if (!is_new) return entry->second;
  CodeInstruction out{.number = entry->second, .pc = instruction.pc, .word = instruction.word};
  if (const Program* program = instruction.program) {
    out.image = name_number(program->name());
    out.scope = scope_number(*instruction.scope, instruction);
    out.line = instruction.file != nullptr ? line_number(*program, *instruction.file, instruction.line) : 0;
    out.loopless_scopes = instruction.loopless_scopes;
    if (program->elf().symbols.empty())
      note(program->name() + " has no symbols; give the ELF file as it was before `strip`.");
    else if (program->elf().lines.empty())
      note(program->name() +
           " has no debug information; build it with -g to see lines and inlined functions.");
  }
  table_.instructions.push_back(out);
  write_table(true);
  return out.number;
}

CodeCosts CodeWriter::costs_of(std::span<const FoldedRun::Row> rows, const CycleFolder& folder) {
  const auto site_of = [&](const StackTree::Node& node) { return instruction_number(*node.site); };
  const auto name_of = [&](const FoldedRun::Zone& zone) {
    return zone.name != nullptr ? name_number(*zone.name) : 0;
  };
  CodeCosts costs;
  std::map<uint32_t, uint32_t> stacks{{0, 0}};
  std::map<uint32_t, uint32_t> zones{{0, 0}};
  for (const FoldedRun::Row& row : rows) {
    costs.rows.push_back({place_of(row.stack, folder.stacks(), site_of, stacks, costs.stacks),
                          place_of(row.zone, folder.zones(), name_of, zones, costs.zones),
                          instruction_number(*row.instruction), row.cost});
  }
  return costs;
}

void CodeWriter::write(CodeRun record, const FoldedRun& run, const CycleFolder& folder) {
  record.op_number = run.op_number;
  if (run.op_id) record.op_id = run.op_id;
  for (std::span rows(run.rows); !rows.empty();) {
    const size_t count = std::min(rows.size(), kRowsInARun);
    record.packed_costs = pack(costs_of(rows.first(count), folder));
    rows = rows.subspan(count);
    write_table();
    if (costs_by_hash_.size() == kRememberedCosts) costs_by_hash_.clear();
    const XXH128_hash_t hash = XXH3_128bits(record.packed_costs.data(), record.packed_costs.size());
    const auto [entry, is_new] = costs_by_hash_.try_emplace({hash.low64, hash.high64}, costs_ + 1);
    is_new ? static_cast<void>(++costs_) : record.packed_costs.clear();
    record.costs_number = entry->second;
    capture_.write_hart_record(record);
  }
}

uint32_t CodeWriter::place_number(const FoldedRun::Place& place, const CycleFolder& folder) {
  if (place.instruction == nullptr) return 0;
  CodePlace out{.instruction = instruction_number(*place.instruction), .is_profiler = place.is_profiler};
  for (uint32_t node = place.stack; node != 0; node = folder.stacks()[node].parent)
    out.calls.insert(out.calls.begin(), instruction_number(*folder.stacks()[node].site));
  for (uint32_t zone = place.zone; zone != 0; zone = folder.zones()[zone].parent) {
    if (const std::string* name = folder.zones()[zone].name)
      out.zones.insert(out.zones.begin(), name_number(*name));
  }
  return places_.of({out.calls, out.instruction, out.zones, out.is_profiler}, [&](uint32_t number) {
    out.number = number;
    table_.places.push_back(out);
    write_table(true);
  });
}

void CodeWriter::write(const StepBatch& batch) {
  write_table();
  capture_.write_hart_record(batch);
}

void CodeWriter::write_doubts(const CycleFolder& folder, const RiscAddress& where) {
  const CallStacks::Doubts& doubts = folder.doubts();
  if (folder.stacks().has_left_out_frames())
    note("Recursion made too many stacks, so some leave out repeated frames. Totals and calls are exact.");
  if (doubts.has_unseen_callers && !folder.has_only_ops())
    note(
        "Some code returns to callers that were not seen to call it, as when a log starts late. Their totals "
        "leave it out.");
  if (doubts.stray_jumps != 0) {
    capture_.write(finding_at(
        FindingKind::kSymbolsMismatch, where,
        fmt::format("its instructions make {} that the ELF file does not explain, the first after pc {:#x}; "
                    "instructions are missing, or another program ran",
                    counted(doubts.stray_jumps, "jump"), doubts.first_stray_pc)));
  }
  if (doubts.departures != 0) {
    capture_.write(finding_at(
        FindingKind::kForeignCode, where,
        fmt::format("it went {} to code that is not in the ELF file, first after pc {:#x}; that code's cost "
                    "is one row, with no function",
                    counted(doubts.departures, "time"), doubts.first_departure_pc)));
  }
  if (doubts.guessed_tasks != 0) {
    capture_.write(finding_at(
        FindingKind::kGuessedStack, where,
        fmt::format("in {}, several tasks had stopped at one place, and nothing showed which resumed; the "
                    "callers of that code are a guess, and own cycles are exact",
                    counted(doubts.guessed_tasks, "task switch"))));
  }
}

void CodeWriter::write_table(bool only_if_large) {
  const size_t entries = table_.names.size() + table_.lines.size() + table_.instructions.size() +
                         table_.disassembly.size() + table_.notes.size() + table_.places.size();
  if (entries >= (only_if_large ? kEntriesInATable : 1))
    capture_.write_hart_record(std::exchange(table_, {}));
}

void CodeWriter::finish() {
  std::map<const ElfFile*, Disassembly> texts;
  std::map<uint32_t, const Instruction*> in_order;
  for (const auto& [instruction, number] : instructions_) {
    if (instruction->program == nullptr) continue;
    texts[&instruction->program->elf()][instruction->pc];
    in_order[number] = instruction;
  }
  if (!disassemble(texts))
    note(
        "No objdump for RISC-V could be run, so instructions are shown as numbers; OPSTAMP_OBJDUMP names "
        "one.");
  for (const auto& [number, instruction] : in_order) {
    const std::string& text = texts[&instruction->program->elf()][instruction->pc];
    if (!text.empty()) table_.disassembly.push_back({number, std::string(first_bytes(text, kMaxNameBytes))});
    write_table(true);
  }
  write_table();
}

}  // namespace opstamp::code
