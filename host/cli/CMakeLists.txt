find_package(CLI11 REQUIRED)

add_executable(opstamp decode.cpp diff.cpp explain.cpp export.cpp graph.cpp hotspots.cpp no_dispatch.cpp report.cpp shard.cpp zones.cpp)
add_executable(opstamp::cli ALIAS opstamp)
target_sources(opstamp PRIVATE budget_file.cpp completion.cpp console.cpp growing_input.cpp interrupts.cpp watch.cpp)
target_link_libraries(opstamp PRIVATE opstamp::render opstamp::record CLI11::CLI11)
target_compile_definitions(opstamp PRIVATE OPSTAMP_VERSION="${PROJECT_VERSION}")
opstamp_warnings(opstamp)
set_target_properties(opstamp PROPERTIES UNITY_BUILD ${OPSTAMP_UNITY})

if(OPSTAMP_MODEL)
  target_sources(opstamp PRIVATE run.cpp exec.cpp)
  target_link_libraries(opstamp PRIVATE opstamp::sim)
else()
  target_sources(opstamp PRIVATE no_model.cpp)
endif()

# main.cpp only parses flags, and optimising CLI11 would take longer than any other file. The linker keeps the first
# copy of each template that it sees, so main.cpp comes after every library: its unoptimised std::string would
# otherwise serve the whole program.
add_library(opstamp_main STATIC EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(opstamp_main PRIVATE opstamp::base CLI11::CLI11)
target_compile_definitions(opstamp_main PRIVATE OPSTAMP_VERSION="${PROJECT_VERSION}")
target_compile_options(opstamp_main PRIVATE -O0)
opstamp_warnings(opstamp_main)
target_link_libraries(opstamp PRIVATE opstamp::query opstamp::ingest opstamp::store opstamp::capture opstamp::base opstamp_main)
