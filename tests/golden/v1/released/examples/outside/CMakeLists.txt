# A project of its own, which profiles a kernel on its own Device. It takes an installed opstamp or, given
# -DOPSTAMP_GIT_URL=..., fetches one.
cmake_minimum_required(VERSION 3.21)
project(outside LANGUAGES CXX)

set(OPSTAMP_GIT_URL "" CACHE STRING "Where to fetch opstamp from")
set(OPSTAMP_GIT_TAG main CACHE STRING "The commit, tag or branch to fetch")

if(OPSTAMP_GIT_URL)
  option(OPSTAMP_MODEL "We have a Device, and so do without Verilator" OFF)
  option(OPSTAMP_FIRMWARE "Our Device runs opstamp's firmware" ON)
  include(FetchContent)
  FetchContent_Declare(opstamp GIT_REPOSITORY ${OPSTAMP_GIT_URL} GIT_TAG ${OPSTAMP_GIT_TAG})
  FetchContent_MakeAvailable(opstamp)
else()
  find_package(opstamp 0.1 REQUIRED COMPONENTS sdk)
endif()

add_executable(outside hart.cpp main.cpp soft_chip.cpp)
target_link_libraries(outside PRIVATE opstamp::host)
