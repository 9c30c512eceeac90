find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET GLOBAL libelf libdw)

opstamp_library(model
  SOURCES model/elf_file.cpp model/files.cpp
  PUBLIC opstamp::shared fmt::fmt
  PRIVATE PkgConfig::ELFUTILS)
