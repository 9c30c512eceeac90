opstamp_test(graph_test SOURCES arguments_test.cpp queries_test.cpp reader_test.cpp
             LIBRARIES opstamp::output nlohmann_json::nlohmann_json)

if(OPSTAMP_MODEL)
  opstamp_test(graph_run_test SOURCES run_test.cpp LIBRARIES opstamp::test_support opstamp::sim)
  target_compile_definitions(graph_run_test PRIVATE OPSTAMP_CLI="$<TARGET_FILE:opstamp>")
  add_dependencies(graph_run_test opstamp)
endif()
