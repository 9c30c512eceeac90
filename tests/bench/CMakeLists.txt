# A program for each NAME_bench.cpp. Only scripts/bench.sh builds them.
add_custom_target(benchmarks)
add_dependencies(benchmarks opstamp_link) # for bench_link.py
file(GLOB sources CONFIGURE_DEPENDS *_bench.cpp)
foreach(source ${sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} EXCLUDE_FROM_ALL ${source})
  target_link_libraries(${name} PRIVATE opstamp::host opstamp::sim)
  opstamp_warnings(${name})
  add_dependencies(benchmarks ${name})
endforeach()
