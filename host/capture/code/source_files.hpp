// The text of the lines that an ELF file names.
#pragma once

#include "host/base/elf_file.hpp"

namespace opstamp::code {

class SourceFiles {
 public:
  struct File {
    std::string path;                // whole, if the file was found
    std::vector<std::string> lines;  // empty if it cannot be read
    bool is_newer = false;           // than the ELF file, so its lines may have moved
  };

  // `name` is as the ELF file has it.
  const File& find(const ElfFile& elf, const std::string& name);

 private:
  std::map<std::pair<const ElfFile*, std::string>, File> files_;
};

}  // namespace opstamp::code
