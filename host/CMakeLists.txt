# A library for each stage. tests/host/layers_test.cpp holds the direction of their includes.
function(host_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp)
  list(FILTER sources EXCLUDE REGEX /record/link/)
  opstamp_library(${name} SOURCES ${sources} ${ARGN})
  target_include_directories(opstamp_${name} SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
  # The testbench link and the Python module are shared libraries.
  set_target_properties(opstamp_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(opstamp_${name} PRIVATE -fno-semantic-interposition)
  # A unity build compiles each folder as one file.
  set_target_properties(opstamp_${name} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

set(json nlohmann_json::nlohmann_json)
host_library(base PUBLIC opstamp::shared fmt::fmt PRIVATE PkgConfig::OPSTAMP_ELFUTILS PkgConfig::OPSTAMP_TEXT ${json})
target_include_directories(opstamp_base INTERFACE ${opstamp_forwarders})
host_library(capture PUBLIC opstamp::base PRIVATE PkgConfig::XXHASH)
include(CheckLibraryExists)
check_library_exists("${XXHASH_LINK_LIBRARIES}" XXH3_64bits_dispatch "" OPSTAMP_HAS_XXH_DISPATCH)
target_compile_definitions(opstamp_capture PRIVATE $<$<BOOL:${OPSTAMP_HAS_XXH_DISPATCH}>:OPSTAMP_HAS_XXH_DISPATCH>)
host_library(record PUBLIC opstamp::capture PRIVATE PkgConfig::XXHASH tomlplusplus::tomlplusplus)

# The testbench link is one shared library with a C interface, so that any simulator can load it.
file(GLOB link_sources CONFIGURE_DEPENDS record/link/*.cpp)
add_library(opstamp_link SHARED ${link_sources})
add_library(opstamp::link ALIAS opstamp_link)
target_include_directories(opstamp_link PUBLIC include)
target_link_libraries(opstamp_link PRIVATE opstamp::capture)
target_link_options(opstamp_link PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/record/link/exports.map)
set_target_properties(opstamp_link PROPERTIES UNITY_BUILD ${OPSTAMP_UNITY} CXX_VISIBILITY_PRESET hidden
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
opstamp_warnings(opstamp_link)

host_library(store PUBLIC opstamp::base)
host_library(ingest PUBLIC opstamp::capture opstamp::store PRIVATE PkgConfig::OPSTAMP_TEXT ${json})
host_library(query PUBLIC opstamp::ingest)
host_library(render PUBLIC opstamp::query PRIVATE ${json})
opstamp_embed_page(opstamp_render explorer)
opstamp_embed_page(opstamp_render report)
host_library(compat PUBLIC opstamp::render PRIVATE ${json})

add_library(opstamp_host INTERFACE)
add_library(opstamp::host ALIAS opstamp_host)
target_include_directories(opstamp_host INTERFACE include)
target_link_libraries(opstamp_host INTERFACE opstamp::record opstamp::compat)

# Released targets, each of which was one folder.
foreach(name analysis audit decode diff dump export folder graph import model ops output page profile report
             runtime tensor workload zones)
  add_library(opstamp_${name} INTERFACE)
  add_library(opstamp::${name} ALIAS opstamp_${name})
  target_link_libraries(opstamp_${name} INTERFACE opstamp::host)
endforeach()

# Another project's program may lie anywhere, so it is told where the SDK is. Ours has to stay relocatable.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(is_theirs "$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,opstamp>>")
  target_compile_definitions(opstamp_record INTERFACE
                             "$<BUILD_INTERFACE:$<${is_theirs}:OPSTAMP_LINKED_SDK=\"${opstamp_SDK_DIR}\">>")
endif()
target_compile_definitions(opstamp_record INTERFACE
                           "$<INSTALL_INTERFACE:OPSTAMP_LINKED_SDK=\"$<INSTALL_PREFIX>/share/opstamp\">")

if(OPSTAMP_PROGRAM)
  add_subdirectory(cli)
endif()
