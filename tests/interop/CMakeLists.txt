# scripts/test.sh --interop installs the tool. Without it, the test is skipped.
add_test(NAME TtPerfReport.GetsOurDeviceTimesFromTheDemo
         COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tt_perf_report.sh $<TARGET_FILE:opstamp>
                 ${PROJECT_BINARY_DIR}/interop-venv/bin/tt-perf-report)
set_tests_properties(TtPerfReport.GetsOurDeviceTimesFromTheDemo PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
                     ENVIRONMENT OPSTAMP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
