# Install rules, and the package that find_package(opstamp) reads. Nothing installed holds an absolute path.
# bin/ and share/opstamp are not configurable, because the program finds the one from the other.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

# One root for <opstamp/...>, "host/..." and "sim/...", which keeps the last two out of the system's own.
set(include_root ${CMAKE_INSTALL_INCLUDEDIR}/opstamp)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/opstamp)
set(doc_folder share/doc/opstamp)

# Lists the libraries declared so far in `folder` and below, but for the one that is a part of the program.
function(opstamp_libraries_in folder result)
  set(libraries)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(type ${target} TYPE)
    if(type MATCHES "_LIBRARY$" AND NOT target STREQUAL "opstamp_main")
      list(APPEND libraries ${target})
    endif()
  endforeach()
  get_directory_property(children DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(child IN LISTS children)
    opstamp_libraries_in(${child} below)
    list(APPEND libraries ${below})
  endforeach()
  set(${result} ${libraries} PARENT_SCOPE)
endfunction()

function(opstamp_install_library target)
  string(REGEX REPLACE "^opstamp_" "" name ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  foreach(property INTERFACE_INCLUDE_DIRECTORIES INTERFACE_SYSTEM_INCLUDE_DIRECTORIES)
    get_target_property(folders ${target} ${property})
    if(folders)
      set_property(TARGET ${target} PROPERTY ${property} "$<BUILD_INTERFACE:${folders}>")
    endif()
  endforeach()
  install(TARGETS ${target} EXPORT opstampTargets INCLUDES DESTINATION ${include_root}
          LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}
          ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/opstamp OBJECTS DESTINATION ${CMAKE_INSTALL_LIBDIR}/opstamp)
endfunction()

opstamp_libraries_in(${PROJECT_SOURCE_DIR} libraries)
foreach(library IN LISTS libraries)
  opstamp_install_library(${library})
endforeach()

# Internal headers are left out: only what <opstamp/host.hpp> and the released headers reach is installed.
set(host_headers host/include/opstamp/host.hpp ${opstamp_released_homes})
if(OPSTAMP_MODEL)
  file(GLOB sim_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} sim/*.hpp)
  list(APPEND host_headers ${sim_headers})
endif()
opstamp_with_includes(host_headers)
foreach(header IN LISTS host_headers)
  cmake_path(GET header PARENT_PATH folder)
  string(REGEX REPLACE "^host/include/" "" folder ${folder})
  install(FILES ${header} DESTINATION ${include_root}/${folder})
endforeach()
install(FILES host/include/opstamp/link.h host/include/opstamp/link.hpp DESTINATION ${include_root}/opstamp)
install(FILES host/record/link/opstamp_link_pkg.sv host/record/link/opstamp_link_dpi.c DESTINATION share/opstamp/link)
install(DIRECTORY ${opstamp_forwarders}/ DESTINATION ${include_root})
# Some of these are links into firmware/profiler, which install() would copy as links.
file(GLOB shared_headers CONFIGURE_DEPENDS shared/opstamp/*)
list(FILTER shared_headers EXCLUDE REGEX "/(buffer|frame|unit)_format\\.h$") # no installed header needs them
foreach(header IN LISTS shared_headers)
  file(REAL_PATH ${header} real)
  cmake_path(GET header FILENAME name)
  install(FILES ${real} DESTINATION ${include_root}/opstamp RENAME ${name})
endforeach()

if(OPSTAMP_FIRMWARE)
  install(DIRECTORY ${opstamp_SDK_DIR} DESTINATION share PATTERN *.d EXCLUDE)
endif()
install(DIRECTORY firmware/profiler stamp_unit DESTINATION share/opstamp)

install(FILES README.md LICENSE DESTINATION ${doc_folder})
install(FILES LICENSE DESTINATION ${doc_folder} RENAME copyright)
install(DIRECTORY docs examples DESTINATION ${doc_folder} USE_SOURCE_PERMISSIONS
        REGEX "/examples/(CMakeLists\\.txt|[^/]+/(build|out))$" EXCLUDE)

if(OPSTAMP_PROGRAM)
  set_target_properties(opstamp PROPERTIES EXPORT_NAME cli)
  install(TARGETS opstamp EXPORT opstampTargets RUNTIME DESTINATION bin)
endif()

# The program writes its own completions, so it has to run here.
if(OPSTAMP_PROGRAM AND (NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR))
  install(CODE "set(opstamp_command ${CMAKE_CROSSCOMPILING_EMULATOR} [[$<TARGET_FILE:opstamp>]])
                set(opstamp_scratch [[${PROJECT_BINARY_DIR}]])")
  install(SCRIPT cmake/install_completions.cmake)
endif()

install(EXPORT opstampTargets NAMESPACE opstamp:: DESTINATION ${package_folder})
set(sdk_folder share/opstamp)
configure_package_config_file(cmake/opstampConfig.cmake.in ${PROJECT_BINARY_DIR}/package/opstampConfig.cmake
                              INSTALL_DESTINATION ${package_folder} PATH_VARS sdk_folder NO_SET_AND_CHECK_MACRO)
# A program written against one release works with every later one. The firmware is source, for any target.
write_basic_package_version_file(${PROJECT_BINARY_DIR}/package/opstampConfigVersion.cmake
                                 COMPATIBILITY AnyNewerVersion ARCH_INDEPENDENT)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package_folder})
