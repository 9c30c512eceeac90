#include "host/base/elf_file.hpp"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <memory>
#include <span>

#include "host/base/error.hpp"
#include "host/base/files.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kMaxElfBytes = 256 << 20;

std::vector<std::byte> slice(std::string_view file, uint64_t offset, uint64_t size) {
  if (offset > file.size() || size > file.size() - offset) throw Error("it is cut short or damaged");
  const auto bytes = std::as_bytes(std::span(file)).subspan(offset, size);
  return {bytes.begin(), bytes.end()};
}

std::vector<Segment> read_segments(Elf* elf, std::string_view file) {
  std::vector<Segment> segments;
  GElf_Phdr header;
  for (int i = 0; gelf_getphdr(elf, i, &header) != nullptr; ++i) {
    if (header.p_type != PT_LOAD || header.p_memsz == 0) continue;
    segments.push_back({header.p_paddr, slice(file, header.p_offset, header.p_filesz),
                        std::max(header.p_memsz, header.p_filesz)});
  }
  if (segments.empty()) throw Error("it has nothing to load; is it cut short?");
  return segments;
}

void read_symbols(Elf* elf, Elf_Scn* table, size_t names, std::vector<ElfSymbol>& symbols) {
  Elf_Data* data = elf_getdata(table, nullptr);
  GElf_Sym symbol;
  for (int i = 0; data != nullptr && gelf_getsym(data, i, &symbol) != nullptr; ++i) {
    const char* name = elf_strptr(elf, names, symbol.st_name);
    if (name == nullptr || *name == '\0' || symbol.st_shndx == SHN_UNDEF) continue;
    symbols.push_back({name, symbol.st_value, GELF_ST_TYPE(symbol.st_info) == STT_FUNC, symbol.st_size});
  }
}

void read_sections(Elf* elf, std::string_view file, ElfFile& out) {
  size_t names = 0;
  if (elf_getshdrstrndx(elf, &names) != 0) return;
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) == nullptr) continue;
    if (header.sh_type == SHT_SYMTAB) read_symbols(elf, section, header.sh_link, out.symbols);
    const char* name = elf_strptr(elf, names, header.sh_name);
    if (header.sh_type != SHT_PROGBITS || name == nullptr) continue;
    out.sections.push_back({name, header.sh_addr, slice(file, header.sh_offset, header.sh_size),
                            (header.sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC});
  }
}

// Reads the debug information of the code that is in the program. That of code which the linker discarded is
// still in the file, as if the code began at address 0, where real code may be too.
class DebugReader {
 public:
  // `out` must have its symbols.
  DebugReader(Elf* elf, ElfFile& out) : out_(out) {
    for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
      constexpr uint64_t kCode = SHF_ALLOC | SHF_EXECINSTR;
      GElf_Shdr header;
      if (gelf_getshdr(section, &header) != nullptr && (header.sh_flags & kCode) == kCode)
        code_.push_back(header);
    }
  }

  void read(Dwarf* dwarf) {
    Dwarf_Die root;
    for (Dwarf_CU* unit = nullptr;
         dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
      first_trusted_address_ = 0;
      read_functions(root);
      read_lines(root);
    }
    // Where one run of code ends and another starts, the start must come last.
    std::stable_sort(out_.lines.begin(), out_.lines.end(), [](const SourceLine& a, const SourceLine& b) {
      return std::pair(a.address, !a.file.empty()) < std::pair(b.address, !b.file.empty());
    });
  }

 private:
  bool is_code(uint64_t address) const {
    return std::ranges::any_of(code_,
                               [&](const GElf_Shdr& code) { return address - code.sh_addr < code.sh_size; });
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

  void read_inlined_call(Dwarf_Die& entry, Dwarf_Files* files) {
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
    Dwarf_Addr base = 0;
    Dwarf_Addr address = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &address, &end)) > 0;) {
      if (is_code(address)) out_.inlined_calls.push_back({address, end, function, file, line});
    }
  }

  void read_functions(Dwarf_Die& root) {
    Dwarf_Files* files = nullptr;
    if (dwarf_getsrcfiles(&root, &files, nullptr) != 0) return;
    for (std::vector<Dwarf_Die> waiting{root}; !waiting.empty();) {
      Dwarf_Die entry = waiting.back();
      waiting.pop_back();
      if (dwarf_tag(&entry) == DW_TAG_inlined_subroutine) read_inlined_call(entry, files);
      Dwarf_Die other;
      if (entry.addr != root.addr && dwarf_siblingof(&entry, &other) == 0) waiting.push_back(other);
      if (const std::optional<uint64_t> bytes = discarded_bytes(entry)) {
        first_trusted_address_ = std::max(first_trusted_address_, *bytes + 1);
      } else if (dwarf_child(&entry, &other) == 0) {
        waiting.push_back(other);
      }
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
  std::vector<GElf_Shdr> code_;
  uint64_t first_trusted_address_ = 0;  // below it, this unit's rows may be those of discarded code
};

ElfFile parse(std::string& file) {
  elf_version(EV_CURRENT);
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(elf_memory(file.data(), file.size()), elf_end);
  GElf_Ehdr header;
  if (!elf || gelf_getehdr(elf.get(), &header) == nullptr) throw Error("it is not an ELF file");
  if (header.e_machine != EM_RISCV || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw Error("it was built for another processor than RISC-V");
  }
  if (header.e_type != ET_EXEC) throw Error("it is not a linked, static program");
  ElfFile out;
  out.is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
  out.uses_compressed_instructions = (header.e_flags & EF_RISCV_RVC) != 0;
  out.entry = header.e_entry;
  out.segments = read_segments(elf.get(), file);
  read_sections(elf.get(), file, out);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr),
                                                      dwarf_end);
  if (dwarf) DebugReader(elf.get(), out).read(dwarf.get());
  return out;
}

}  // namespace

ElfFile ElfFile::read(const std::filesystem::path& path) {
  std::string file = read_file(path, kMaxElfBytes);
  return at_place(path.string(), [&] { return parse(file); });
}

const ElfSection* ElfFile::section(std::string_view name) const {
  const auto found = std::ranges::find(sections, name, &ElfSection::name);
  return found == sections.end() ? nullptr : &*found;
}

std::optional<uint64_t> ElfFile::symbol(std::string_view name) const {
  const auto found = std::ranges::find(symbols, name, &ElfSymbol::name);
  return found == symbols.end() ? std::nullopt : std::optional(found->address);
}

}  // namespace opstamp
