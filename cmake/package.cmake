# `cpack` in the build folder makes one Debian package of all that is installed.
set(CPACK_GENERATOR DEB)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The opstamp project")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PACKAGE_DESCRIPTION "Decodes the timestamped markers that firmware records, checks their op ids,
and reports where the time goes. Includes the C++ host library and the
source of the firmware's profiler.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_SOURCE_GENERATOR "")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "cmake, g++")
# What find_package(opstamp) looks for. dpkg-shlibdeps adds what the program loads.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libdw-dev, libelf-dev, libfmt-dev, libicu-dev, libtomlplusplus-dev, libxxhash-dev, nlohmann-json3-dev, \
pkg-config, zlib1g-dev")
if(OPSTAMP_FIRMWARE)
  # Every run compiles its kernels.
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", gcc-riscv64-unknown-elf")
endif()

include(CPack)
