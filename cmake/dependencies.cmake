# What the host libraries need. opstampConfig.cmake.in finds the same for those who link them.
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OPSTAMP_ELFUTILS REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(OPSTAMP_TEXT REQUIRED IMPORTED_TARGET icu-uc zlib)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
