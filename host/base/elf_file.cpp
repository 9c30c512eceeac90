#include "host/base/elf_file.hpp"

#include <gelf.h>

#include <algorithm>
#include <memory>
#include <span>

#include "host/base/elf_debug.hpp"
#include "host/base/error.hpp"
#include "host/base/files.hpp"

namespace opstamp {
namespace {

constexpr uint64_t kMaxElfBytes = 256 << 20;
constexpr uint64_t kCodeFlags = SHF_ALLOC | SHF_EXECINSTR;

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
    GElf_Shdr section;
    const bool is_in_code = gelf_getshdr(elf_getscn(elf, symbol.st_shndx), &section) != nullptr &&
                            (section.sh_flags & kCodeFlags) == kCodeFlags;
    symbols.push_back(
        {name, symbol.st_value, GELF_ST_TYPE(symbol.st_info) == STT_FUNC, symbol.st_size, is_in_code});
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
    if (name != nullptr && std::string_view(name) == ".riscv.attributes" && header.sh_offset <= file.size())
      out.attributes = file.substr(header.sh_offset, header.sh_size);
    if (header.sh_type != SHT_PROGBITS || name == nullptr) continue;
    out.sections.push_back({name, header.sh_addr, slice(file, header.sh_offset, header.sh_size),
                            (header.sh_flags & (SHF_ALLOC | SHF_WRITE)) == SHF_ALLOC,
                            (header.sh_flags & kCodeFlags) == kCodeFlags});
  }
}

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
  read_debug_information(elf.get(), out);
  return out;
}

}  // namespace

ElfFile ElfFile::read(const std::filesystem::path& path) {
  std::string file = read_file(path, kMaxElfBytes);
  ElfFile elf = at_place(path.string(), [&] { return parse(file); });
  elf.path = std::filesystem::absolute(path);
  return elf;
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
