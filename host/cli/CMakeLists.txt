find_package(CLI11 REQUIRED)

add_executable(opstamp main.cpp decode.cpp diff.cpp export.cpp graph.cpp no_dispatch.cpp report.cpp shard.cpp zones.cpp)
add_executable(opstamp::cli ALIAS opstamp)
target_sources(opstamp PRIVATE completion.cpp)
target_link_libraries(opstamp PRIVATE opstamp::render opstamp::record CLI11::CLI11)
target_compile_definitions(opstamp PRIVATE OPSTAMP_VERSION="${PROJECT_VERSION}")
opstamp_warnings(opstamp)
# It only parses flags, and optimising CLI11 would take longer than any other file.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
set_target_properties(opstamp PROPERTIES UNITY_BUILD ${OPSTAMP_UNITY})

if(OPSTAMP_MODEL)
  target_sources(opstamp PRIVATE run.cpp exec.cpp)
  target_link_libraries(opstamp PRIVATE opstamp::sim)
else()
  target_sources(opstamp PRIVATE no_model.cpp)
endif()
