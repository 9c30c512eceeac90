opstamp_test(report_test SOURCES balance_test.cpp card_logs_test.cpp card_reports_test.cpp command_test.cpp gate_test.cpp public_files_test.cpp
             LIBRARIES opstamp::test_support nlohmann_json::nlohmann_json)
target_compile_definitions(report_test PRIVATE OPSTAMP_CLI="$<TARGET_FILE:opstamp>")
add_dependencies(report_test opstamp)

if(OPSTAMP_MODEL)
  target_sources(report_test PRIVATE demo_test.cpp)
endif()
