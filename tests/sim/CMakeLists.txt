opstamp_library(sim_test_support SOURCES support.cpp PUBLIC opstamp::sim)
target_compile_definitions(opstamp_sim_test_support PRIVATE OPSTAMP_SHARED_DIR="${PROJECT_SOURCE_DIR}/shared")

opstamp_test(sim_test
  SOURCES cpu_test.cpp exec_test.cpp host_link_test.cpp qemu_test.cpp random_program.cpp sleep_test.cpp
          thread_team_test.cpp tile_test.cpp timing_test.cpp trap_test.cpp waves_test.cpp
  LIBRARIES opstamp::sim_test_support)
target_compile_definitions(sim_test PRIVATE OPSTAMP_HAS_OTHER_CORES=$<BOOL:${OPSTAMP_OTHER_CORES}>)
