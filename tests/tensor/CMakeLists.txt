file(GLOB tensor_tests CONFIGURE_DEPENDS *.cpp)
opstamp_test(tensor_test SOURCES ${tensor_tests} LIBRARIES opstamp::host nlohmann_json::nlohmann_json rapidcheck)
target_compile_definitions(tensor_test PRIVATE OPSTAMP_CLI="$<TARGET_FILE:opstamp>")
add_dependencies(tensor_test opstamp)
