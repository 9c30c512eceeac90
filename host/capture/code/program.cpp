#include "host/capture/code/program.hpp"

#include <algorithm>
#include <cstring>
#include <unordered_set>
#include <utility>

#include "host/base/elf_symbols.hpp"

namespace opstamp::code {
namespace {

// "ns::f" from "int ns::f(int) [clone .part.0]", and "f" from "f.constprop.0".
std::string plain_name(const std::string& symbol) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)::";
  std::string name = demangle(symbol.substr(0, symbol.find('.', 1)));
  for (size_t at = 0; (at = name.find(kAnonymous)) != std::string::npos;) name.erase(at, kAnonymous.size());
  size_t depth = 0;
  for (size_t at = name.rfind(')') + 1; at > 0; --at) {
    depth += name[at - 1] == ')' ? 1 : 0;
    if (name[at - 1] == '(' && --depth == 0) return name.substr(0, at - 1);
  }
  return name;
}

// The port's functions also serve the kernel API.
bool is_profilers(std::string_view function) {
  return function.starts_with("opstamp_") && !function.starts_with("opstamp_port_");
}

// Of several symbols at one address, the first names the code.
auto rank_of(const ElfSymbol* symbol) {
  return std::tuple(symbol->address, !symbol->is_function, symbol->name.starts_with("__hidden"),
                    symbol->name.size(), std::string_view(symbol->name));
}

uint32_t shared_depth(const Scope* one, const Scope* other) {
  while (one != other) {
    const Scope*& deeper = one->depth > other->depth ? one : other;
    deeper = deeper->caller;
  }
  return one->depth;
}

// A loop is taken to run from a backward jump's target to that jump.
void find_loopless_scopes(std::span<Instruction> instructions) {
  for (Instruction& instruction : instructions) instruction.loopless_scopes = instruction.scope->depth;
  for (const Instruction& jump : instructions) {
    if ((jump.flow != Flow::kBranch && jump.flow != Flow::kJump) || jump.immediate > 0 || jump.is_profiler ||
        jump.scope->depth == 0)
      continue;
    for (auto inside = std::ranges::lower_bound(instructions, jump.target(), {}, &Instruction::pc);
         inside != instructions.end() && inside->pc <= jump.pc; ++inside) {
      inside->loopless_scopes =
          std::min(inside->loopless_scopes, inside->scope->depth - shared_depth(inside->scope, jump.scope));
    }
  }
}

}  // namespace

bool is_library(const DeclaredFunction& function) {
  constexpr std::array<std::string_view, 8> kNames{"memcpy", "memmove", "memset", "memcmp",
                                                   "strlen", "strcmp",  "strcpy", "strncmp"};
  const auto has = [&](std::string_view part) { return function.file.find(part) != std::string::npos; };
  return (function.name.starts_with("__") && !function.name.starts_with("__wrap_")) ||
         std::ranges::count(kNames, function.name) != 0 || has("/libgcc/") || has("/newlib/") ||
         has("/picolibc/");
}

Program::Program(const ElfFile& elf, std::string name, MarkerCode::Port port)
    : elf_(elf),
      name_(std::move(name)),
      isa_{elf.is_64_bit, elf.attributes.find("_zcmp") != std::string::npos ||
                              elf.attributes.find("_zcmt") != std::string::npos},
      markers_(elf, port) {
  for (const ElfSection& section : elf.sections) {
    if (section.is_code && !section.bytes.empty()) list_routines(section);
  }
  std::ranges::stable_sort(routines_, {}, &Routine::address);
  for (const InlinedCall& call : elf.inlined_calls) inlined_calls_.push_back(&call);
  std::ranges::stable_sort(inlined_calls_, {}, &InlinedCall::address);
}

// Code that no symbol covers goes by its section's name.
void Program::list_routines(const ElfSection& section) {
  std::vector<const ElfSymbol*> symbols;
  for (const ElfSymbol& symbol : elf_.symbols) {
    if (symbol.address - section.address < section.bytes.size() && symbol.is_in_code &&
        !symbol.name.starts_with('$') && !symbol.name.starts_with(".L"))
      symbols.push_back(&symbol);
  }
  std::ranges::sort(symbols, {}, rank_of);
  const uint64_t end = section.address + section.bytes.size();
  routines_.push_back({section.name, section.address, end});
  uint64_t sized_until = 0;
  const ElfSymbol* last = nullptr;
  const ElfSymbol* outer = nullptr;
  std::vector<std::pair<uint64_t, const ElfSymbol*>> inner;  // where each ends, and what goes on there
  for (const ElfSymbol* symbol : symbols) {
    if ((last != nullptr && last->address == symbol->address) ||
        (!symbol->is_function && symbol->address < sized_until))
      continue;
    // libgcc's assembly has functions inside others.
    if (symbol->is_function && symbol->bytes != 0 && symbol->address + symbol->bytes < sized_until) {
      inner.emplace_back(symbol->address + symbol->bytes, outer);
    } else if (symbol->is_function) {
      outer = symbol;
    }
    last = symbol;
    routines_.back().end = symbol->address;
    if (routines_.back().address == symbol->address) routines_.pop_back();
    routines_.push_back({symbol->name, symbol->address, end, symbol->is_function});
    if (symbol->is_function) sized_until = std::max(sized_until, symbol->address + symbol->bytes);
  }
  for (const auto& [address, around] : inner) {
    for (size_t i = routines_.size(); i-- > 0;) {
      if (routines_[i].address >= address || address >= routines_[i].end) continue;
      routines_.push_back(
          {around->name, address, std::exchange(routines_[i].end, address), true, around->address});
      break;
    }
  }
}

const Routine* Program::routine_at(uint64_t pc) const {
  const auto after = std::ranges::upper_bound(routines_, pc, {}, &Routine::address);
  return after != routines_.begin() && pc < std::prev(after)->end ? &*std::prev(after) : nullptr;
}

std::optional<Instruction> Program::decoded_at(uint64_t pc, const Routine& routine) const {
  for (const ElfSection& section : elf_.sections) {
    const uint64_t offset = pc - section.address;
    if (!section.is_code || offset >= section.bytes.size()) continue;
    uint32_t word = 0;
    std::memcpy(&word, &section.bytes[offset], std::min<size_t>(sizeof word, section.bytes.size() - offset));
    Instruction instruction{decode(word, isa_), pc, this, &routine};
    instruction.starts_routine =
        pc == routine.address && !routine.part_of && routine.symbol.find(".cold") == std::string::npos;
    // s0 only restores what the function itself had.
    const bool has_new_value =
        instruction.rs1 != kStackPointer && instruction.rs1 != 8 && instruction.rs1 != 0;
    if (instruction.rd == kStackPointer &&
        (has_new_value || instruction.unit == Unit::kLoad || instruction.unit == Unit::kSystem))
      instruction.mark = Mark::kLoadsStackPointer;
    if (instruction.unit == Unit::kStore && instruction.rs2 == kStackPointer)
      instruction.mark = Mark::kSavesStackPointer;
    return instruction;
  }
  return std::nullopt;
}

// `calls` are those that it is in, from the outermost. A function from our headers counts as the line that
// calls it.
void Program::place_in_source(Instruction& instruction, std::span<const InlinedCall* const> calls) const {
  const InlinedCall* hidden = nullptr;  // the first since the last call that is shown
  for (const InlinedCall* call : calls) {
    const DeclaredFunction& function = elf_.inlined_functions.at(call->entry);
    instruction.is_profiler = instruction.is_profiler || is_profilers(function.name);
    if (hidden == nullptr) hidden = call;
    if (is_our_header(function.file)) continue;
    const Scope scope{function, instruction.scope, std::exchange(hidden, nullptr),
                      instruction.scope->depth + 1};
    instruction.scope = &inlined_scopes_.try_emplace({scope.caller, call->entry}, scope).first->second;
  }
  const auto after = std::ranges::upper_bound(elf_.lines, instruction.pc, {}, &SourceLine::address);
  if (hidden != nullptr) {
    std::tie(instruction.file, instruction.line) = std::pair(&hidden->file, hidden->line);
  } else if (after != elf_.lines.begin() && !std::prev(after)->file.empty()) {
    std::tie(instruction.file, instruction.line) = std::pair(&std::prev(after)->file, std::prev(after)->line);
  }
}

void Program::describe(std::span<Instruction> instructions, const Routine& routine) const {
  const auto [own, is_new] = routine_scopes_.try_emplace(&routine);
  if (is_new) {
    const auto declared = elf_.functions.find(routine.part_of.value_or(routine.address));
    if (declared != elf_.functions.end()) own->second.function = declared->second;
    if (own->second.function.name.empty() || own->second.function.name.starts_with("__hidden"))
      own->second.function.name = plain_name(routine.symbol);
  }
  std::vector<std::vector<const InlinedCall*>> calls(instructions.size());
  for (auto call = std::ranges::lower_bound(inlined_calls_, routine.address, {}, &InlinedCall::address);
       call != inlined_calls_.end() && (*call)->address < routine.end; ++call) {
    for (auto inside = std::ranges::lower_bound(instructions, (*call)->address, {}, &Instruction::pc);
         inside != instructions.end() && inside->pc < (*call)->end; ++inside)
      calls[inside - instructions.begin()].push_back(*call);
  }
  for (size_t i = 0; i < instructions.size(); ++i) {
    instructions[i].scope = &own->second;
    instructions[i].is_profiler = is_profilers(routine.symbol);
    std::ranges::stable_sort(calls[i], {}, &InlinedCall::depth);
    place_in_source(instructions[i], calls[i]);
  }
  markers_.mark(instructions);
  find_loopless_scopes(instructions);
}

const Instruction* Program::at(uint64_t pc) const {
  if (!isa_.is_64_bit) pc &= UINT32_MAX;  // some logs extend its sign
  const Routine* routine = routine_at(pc);
  if (routine == nullptr || pc % 2 != 0) return nullptr;
  const std::lock_guard lock(mutex_);
  // Data among the code can put the first pass out of step, so a second starts at the instruction itself.
  for (uint64_t next : {routine_scopes_.contains(routine) ? pc : routine->address, pc}) {
    if (instructions_.contains(pc)) break;
    std::vector<Instruction> instructions;
    for (std::optional<Instruction> instruction; next < routine->end && !instructions_.contains(next) &&
                                                 (instruction = decoded_at(next, *routine));) {
      next = instructions.emplace_back(*instruction).next_pc();
    }
    describe(instructions, *routine);
    for (const Instruction& instruction : instructions) instructions_.emplace(instruction.pc, instruction);
  }
  const auto found = instructions_.find(pc);
  return found != instructions_.end() ? &found->second : nullptr;
}

bool Program::leads_to_trap_return(uint64_t pc) const {
  constexpr size_t kMostInstructions = 4096;
  std::unordered_set<uint64_t> seen;
  for (std::vector<uint64_t> waiting{pc}; !waiting.empty() && seen.size() < kMostInstructions;) {
    const Instruction* instruction = at(waiting.back());
    waiting.pop_back();
    if (instruction == nullptr || !seen.insert(instruction->pc).second) continue;
    const Flow flow = instruction->flow;
    if (flow == Flow::kTrapReturn) return true;
    if (flow == Flow::kBranch || flow == Flow::kJump) waiting.push_back(instruction->target());
    // A call at the end of a routine does not return.
    if (flow == Flow::kNext || flow == Flow::kBranch ||
        (instruction->is_call() && instruction->next_pc() < instruction->routine->end))
      waiting.push_back(instruction->next_pc());
  }
  return false;
}

const Instruction& InstructionFinder::search(uint64_t pc, std::optional<uint32_t> word) const {
  const Instruction* first = nullptr;
  for (const Program* program : programs_) {
    const Instruction* instruction = program->at(pc);
    if (instruction != nullptr && instruction->word == word.value_or(instruction->word)) return *instruction;
    if (first == nullptr) first = instruction;
  }
  return first != nullptr ? *first : kForeignInstruction;
}

}  // namespace opstamp::code
