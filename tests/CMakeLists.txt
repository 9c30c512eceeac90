find_package(GTest REQUIRED)
include(GoogleTest)

if(OPSTAMP_MODEL)
  add_subdirectory(sim)
endif()
