# A target for each folder, so that the linker keeps data flowing one way.
function(host_library name)
  file(GLOB sources CONFIGURE_DEPENDS ${name}/*.cpp)
  opstamp_library(${name} SOURCES ${sources} ${ARGN})
endfunction()

host_library(model PUBLIC opstamp::shared fmt::fmt PRIVATE PkgConfig::OPSTAMP_ELFUTILS)
host_library(capture PUBLIC opstamp::model PRIVATE PkgConfig::XXHASH)
target_include_directories(opstamp_capture SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
host_library(tensor PUBLIC opstamp::model PRIVATE nlohmann_json::nlohmann_json)
host_library(graph PUBLIC opstamp::model PRIVATE opstamp::tensor nlohmann_json::nlohmann_json)
host_library(audit PUBLIC opstamp::model)
host_library(runtime PUBLIC opstamp::audit opstamp::capture PRIVATE PkgConfig::XXHASH)
host_library(ops PUBLIC opstamp::graph opstamp::runtime opstamp::tensor)
host_library(workload PUBLIC opstamp::ops PRIVATE tomlplusplus::tomlplusplus)
host_library(decode PUBLIC opstamp::capture)
host_library(analysis PUBLIC opstamp::model opstamp::tensor)
host_library(output PUBLIC opstamp::analysis opstamp::graph opstamp::tensor PRIVATE nlohmann_json::nlohmann_json)
opstamp_embed_page(opstamp_output explorer)
host_library(import PUBLIC opstamp::analysis opstamp::capture PRIVATE nlohmann_json::nlohmann_json)
host_library(profile PUBLIC opstamp::import opstamp::decode opstamp::output PRIVATE opstamp::audit)
host_library(report PUBLIC opstamp::profile PRIVATE opstamp::tensor nlohmann_json::nlohmann_json)
host_library(zones PUBLIC opstamp::profile)
host_library(diff PUBLIC opstamp::zones)
host_library(export PUBLIC opstamp::profile PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(opstamp_export SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

host_library(page PUBLIC opstamp::profile PRIVATE opstamp::report opstamp::zones nlohmann_json::nlohmann_json)
target_include_directories(opstamp_page SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})
opstamp_embed_page(opstamp_page report)
host_library(folder PUBLIC opstamp::page)

add_library(opstamp_host INTERFACE)
add_library(opstamp::host ALIAS opstamp_host)
target_include_directories(opstamp_host INTERFACE include)
target_link_libraries(opstamp_host INTERFACE opstamp::diff opstamp::export opstamp::folder opstamp::report opstamp::workload)

# Another project's program may lie anywhere, so it is told where the SDK is. Ours has to stay relocatable.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(is_theirs "$<NOT:$<STREQUAL:$<TARGET_PROPERTY:NAME>,opstamp>>")
  target_compile_definitions(opstamp_runtime INTERFACE
                             "$<BUILD_INTERFACE:$<${is_theirs}:OPSTAMP_LINKED_SDK=\"${opstamp_SDK_DIR}\">>")
endif()
target_compile_definitions(opstamp_runtime INTERFACE
                           "$<INSTALL_INTERFACE:OPSTAMP_LINKED_SDK=\"$<INSTALL_PREFIX>/share/opstamp\">")

if(OPSTAMP_PROGRAM)
  add_subdirectory(cli)
endif()
