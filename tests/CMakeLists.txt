find_package(GTest REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

opstamp_library(test_main SOURCES support/main.cpp PUBLIC GTest::gtest)
target_compile_options(opstamp_test_main PRIVATE -O0)

opstamp_library(test_support SOURCES support/outputs.cpp PUBLIC opstamp::host PRIVATE nlohmann_json::nlohmann_json)
target_compile_options(opstamp_test_support PRIVATE -O1)
target_compile_definitions(opstamp_test_support PUBLIC OPSTAMP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# The device's profiler, built for the host.
set(profiler ${PROJECT_SOURCE_DIR}/firmware/profiler)
opstamp_library(fake_firmware SOURCES ${profiler}/profiler.c ${profiler}/gap.c PUBLIC opstamp::shared)
target_include_directories(opstamp_fake_firmware PUBLIC ${profiler} host/fake_port)
target_compile_options(opstamp_fake_firmware PRIVATE -fno-strict-aliasing)

file(GLOB host_tests CONFIGURE_DEPENDS host/*.cpp)
opstamp_test(host_test SOURCES ${host_tests}
             LIBRARIES opstamp::test_support opstamp::fake_firmware rapidcheck PkgConfig::XXHASH)
target_include_directories(host_test SYSTEM PRIVATE ${PROTOZERO_INCLUDE_DIR})

add_subdirectory(compare)
add_subdirectory(graph)
add_subdirectory(report)
add_subdirectory(tensor)

if(OPSTAMP_SANITIZE)
  add_subdirectory(fuzz)
endif()

if(OPSTAMP_MODEL)
  add_subdirectory(bench)
  add_subdirectory(interop)
  add_subdirectory(sim)

  file(GLOB end_to_end_tests CONFIGURE_DEPENDS end_to_end/*.cpp)
  opstamp_test(end_to_end_test SOURCES ${end_to_end_tests} LIBRARIES opstamp::test_support opstamp::sim)
  target_compile_definitions(end_to_end_test PRIVATE OPSTAMP_CLI="$<TARGET_FILE:opstamp>")
  add_dependencies(end_to_end_test opstamp)
endif()

# Last, because it names tests that the programs above are asked for.
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES ${CMAKE_CURRENT_SOURCE_DIR}/slowest.cmake)
