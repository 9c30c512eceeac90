#include "host/base/elf_debug.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <memory>
#include <unordered_map>

namespace opstamp {
namespace {

// The entry that first declares a function. Its definition and its inlined copies refer to that one.
Dwarf_Die declaration_of(Dwarf_Die entry) {
  constexpr int kMostSteps = 8;
  for (int step = 0; step < kMostSteps; ++step) {
    Dwarf_Attribute attribute;
    Dwarf_Die earlier;
    if ((dwarf_attr(&entry, DW_AT_abstract_origin, &attribute) == nullptr &&
         dwarf_attr(&entry, DW_AT_specification, &attribute) == nullptr) ||
        dwarf_formref_die(&attribute, &earlier) == nullptr)
      break;
    entry = earlier;
  }
  return entry;
}

bool qualifies_names(Dwarf_Die& entry) {
  const int tag = dwarf_tag(&entry);
  return dwarf_diename(&entry) != nullptr && (tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
                                              tag == DW_TAG_structure_type || tag == DW_TAG_subprogram);
}

// libdw's own call takes file 0 for none, but Clang uses that number.
const char* declared_file_of(Dwarf_Die& entry) {
  Dwarf_Attribute attribute;
  Dwarf_Word number = 0;
  Dwarf_Die unit;
  Dwarf_Files* files = nullptr;
  const bool is_known =
      dwarf_formudata(dwarf_attr_integrate(&entry, DW_AT_decl_file, &attribute), &number) == 0 &&
      dwarf_cu_die(attribute.cu, &unit, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr) != nullptr &&
      dwarf_getsrcfiles(&unit, &files, nullptr) == 0;
  return is_known ? dwarf_filesrc(files, number, nullptr, nullptr) : nullptr;
}

// Reads the debug information of the code that is in the program. That of code which the linker discarded is
// still in the file, as if the code began at address 0, where real code may be too.
class DebugReader {
 public:
  explicit DebugReader(ElfFile& out) : out_(out) {}

  void read(Dwarf* dwarf) {
    Dwarf_Die root;
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
      first_trusted_address_ = 0;
      read_functions(root);
      read_lines(root);
      Dwarf_Attribute attribute;
      if (const char* folder = dwarf_formstring(dwarf_attr(&root, DW_AT_comp_dir, &attribute)))
        out_.build_folders.insert(folder);
    }
    // Only now, since an entry may refer to a later one.
    for (auto& [function, entry] : unnamed_) *function = declared(entry);
    // Where one run of code ends and another starts, the start must come last.
    std::stable_sort(out_.lines.begin(), out_.lines.end(), [](const SourceLine& a, const SourceLine& b) {
      return std::pair(a.address, !a.file.empty()) < std::pair(b.address, !b.file.empty());
    });
  }

 private:
  bool is_code(uint64_t address) const {
    return std::ranges::any_of(out_.sections, [&](const ElfSection& section) {
      return section.is_code && address - section.address < section.bytes.size();
    });
  }

  void each_range(Dwarf_Die& entry, auto visit) const {
    Dwarf_Addr base = 0;
    Dwarf_Addr address = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &address, &end)) > 0;) {
      if (is_code(address)) visit(address, end);
    }
  }

  DeclaredFunction declared(Dwarf_Die& entry) const {
    const char* name = dwarf_diename(&entry);
    const void* declaration = declaration_of(entry).addr;
    const auto closure = closures_.find(declaration);
    Dwarf_Die placed =
        closure != closures_.end() && declared_file_of(entry) == nullptr ? closure->second : entry;
    const char* file = declared_file_of(placed);
    int line = 0;
    dwarf_decl_line(&placed, &line);
    const auto prefix = prefixes_.find(declaration);
    DeclaredFunction function{name == nullptr || prefix == prefixes_.end() ? "" : *prefix->second,
                              file != nullptr ? file : "", static_cast<uint32_t>(line)};
    if (name != nullptr) function.name += name;
    return function;
  }

  // The size of a function that was discarded.
  std::optional<uint64_t> discarded_bytes(Dwarf_Die& entry) const {
    Dwarf_Addr address = 0;
    Dwarf_Addr end = 0;
    if (dwarf_tag(&entry) != DW_TAG_subprogram || dwarf_lowpc(&entry, &address) != 0 || address != 0)
      return std::nullopt;
    dwarf_highpc(&entry, &end);
    const char* name = dwarf_diename(&entry);
    const bool is_there = end != 0 && std::ranges::any_of(out_.symbols, [&](const ElfSymbol& symbol) {
                            return symbol.is_function && symbol.address == 0 &&
                                   (name == nullptr || symbol.name.find(name) != std::string::npos);
                          });
    return is_there ? std::nullopt : std::optional(end);
  }

  void read_inlined_call(Dwarf_Die& entry, Dwarf_Files* files, uint32_t depth) {
    const auto number = [&](unsigned name) {
      Dwarf_Attribute attribute;
      Dwarf_Word value = 0;
      dwarf_formudata(dwarf_attr(&entry, name, &attribute), &value);
      return value;
    };
    const char* function = dwarf_diename(&entry);
    const char* file = dwarf_filesrc(files, number(DW_AT_call_file), nullptr, nullptr);
    if (function == nullptr || file == nullptr) return;
    const auto line = static_cast<uint32_t>(number(DW_AT_call_line));
    const uint64_t offset = dwarf_dieoffset(&entry);
    each_range(entry, [&](uint64_t address, uint64_t end) {
      out_.inlined_calls.push_back({address, end, function, file, line, offset, depth});
    });
    unnamed_.emplace_back(&out_.inlined_functions[offset], entry);
  }

  void read_function(Dwarf_Die& entry, const std::string* prefix) {
    if (!prefix->empty()) prefixes_[entry.addr] = prefix;
    each_range(entry, [&](uint64_t address, uint64_t end) {
      if (address != end) unnamed_.emplace_back(&out_.functions[address], entry);
    });
  }

  // GCC gives a lambda's place only to its type.
  void note_closure(const Dwarf_Die& type, Dwarf_Die member) {
    do {
      closures_.emplace(member.addr, type);
    } while (dwarf_siblingof(&member, &member) == 0);
  }

  void read_functions(Dwarf_Die& root) {
    struct Place {
      Dwarf_Die entry;
      const std::string* prefix = nullptr;
      uint32_t depth = 0;
    };
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&root, &files, nullptr) != 0) return;
    for (std::vector<Place> waiting{{root, &*names_.emplace().first}}; !waiting.empty();) {
      Place place = waiting.back();
      waiting.pop_back();
      Dwarf_Die& entry = place.entry;
      Dwarf_Die other;
      if (entry.addr != root.addr && dwarf_siblingof(&entry, &other) == 0)
        waiting.push_back({other, place.prefix, place.depth});
      if (const std::optional<uint64_t> bytes = discarded_bytes(entry)) {
        first_trusted_address_ = std::max(first_trusted_address_, *bytes + 1);
        continue;
      }
      if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) read_inlined_call(entry, files, place.depth++);
      if (dwarf_tag(&entry) == DW_TAG_subprogram) read_function(entry, place.prefix);
      if (dwarf_child(&entry, &other) != 0) continue;
      if (dwarf_tag(&entry) == DW_TAG_structure_type && dwarf_diename(&entry) == nullptr)
        note_closure(entry, other);
      if (qualifies_names(entry))
        place.prefix = &*names_.insert(*place.prefix + dwarf_diename(&entry) + "::").first;
      waiting.push_back({other, place.prefix, place.depth});
    }
  }

  void read_lines(Dwarf_Die& root) {
    Dwarf_Lines* lines = nullptr;
    size_t count = 0;
    if (dwarf_getsrclines(&root, &lines, &count) != 0) return;
    // Rows come by rising address, and an end before any other row at its address.
    std::optional<uint64_t> last_end;
    for (size_t i = 0; i < count; ++i) {
      Dwarf_Line* row = dwarf_onesrcline(lines, i);
      Dwarf_Addr address = 0;
      int line = 0;
      bool ends = false;
      dwarf_lineaddr(row, &address);
      dwarf_lineno(row, &line);
      dwarf_lineendsequence(row, &ends);
      const char* file = dwarf_linesrc(row, nullptr, nullptr);
      if (address < first_trusted_address_) continue;
      if (ends || file == nullptr) {
        out_.lines.push_back({address});
        last_end = address;
        continue;
      }
      // A run's last row may cover no bytes. It would seem to start a run that has no end.
      const bool is_empty = address == last_end && (address == 0 || dwarf_haspc(&root, address) != 1);
      if (!is_empty && is_code(address)) out_.lines.push_back({address, file, static_cast<uint32_t>(line)});
    }
  }

  ElfFile& out_;
  std::map<const void*, Dwarf_Die> closures_;                     // by their members
  std::set<std::string> names_;                                   // such as "opstamp::Tensor::"
  std::unordered_map<const void*, const std::string*> prefixes_;  // among those, by a function's entry
  std::vector<std::pair<DeclaredFunction*, Dwarf_Die>> unnamed_;
  uint64_t first_trusted_address_ = 0;  // below it, this unit's rows may be those of discarded code
};

}  // namespace

void read_debug_information(Elf* elf, ElfFile& out) {
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf, DWARF_C_READ, nullptr), dwarf_end);
  if (dwarf) DebugReader(out).read(dwarf.get());
}

}  // namespace opstamp
