file(GLOB compare_tests CONFIGURE_DEPENDS *.cpp)
opstamp_test(compare_test SOURCES ${compare_tests} LIBRARIES opstamp::test_support)
target_compile_definitions(compare_test PRIVATE OPSTAMP_CLI="$<TARGET_FILE:opstamp>"
                                                OPSTAMP_GOLDEN="${PROJECT_SOURCE_DIR}/tests/golden/v1")
add_library(failing_calls MODULE failing_calls.c)
target_compile_options(failing_calls PRIVATE -fno-sanitize=all)
target_link_options(failing_calls PRIVATE -fno-sanitize=all)
target_compile_definitions(compare_test PRIVATE OPSTAMP_FAILING_CALLS="$<TARGET_FILE:failing_calls>")
add_dependencies(compare_test opstamp failing_calls)
