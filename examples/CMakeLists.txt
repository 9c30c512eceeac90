function(example name source expected)
  add_executable(${name}_example ${source})
  target_link_libraries(${name}_example PRIVATE opstamp::host opstamp::sim)
  add_dependencies(${name}_example opstamp_sdk)
  opstamp_warnings(${name}_example)
  add_test(NAME Example.${name} COMMAND ${name}_example ${CMAKE_CURRENT_SOURCE_DIR}/kernels ${CMAKE_CURRENT_BINARY_DIR}/${name}-out)
  set_tests_properties(Example.${name} PROPERTIES PASS_REGULAR_EXPRESSION ${expected}
                                                  ENVIRONMENT OPSTAMP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
endfunction()

example(host_api host_api/main.cpp "sums to 1536.*OK: 3 launches.*Audit passed")
example(graph graph/main.cpp "LayerOptions.shift=2.*Peak L1 per core")

# outside/ is a project of its own. Here it only gets the warnings, and its place in the compile database.
add_library(outside_example OBJECT outside/hart.cpp outside/main.cpp outside/soft_chip.cpp)
target_link_libraries(outside_example PRIVATE opstamp::host)
target_compile_options(outside_example PRIVATE -O0)
opstamp_warnings(outside_example)
