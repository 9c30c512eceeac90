# Builds SystemVerilog into C++ libraries. Verilator's own verilate() runs at configure time, so it could not
# take a package that the build generates.

find_package(verilator 5 REQUIRED HINTS $ENV{VERILATOR_ROOT})
find_package(Threads REQUIRED)

# Not our code: no warnings, and no entry in the compile database that linters read.
function(opstamp_foreign_code target)
  target_compile_options(${target} PRIVATE -w)
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
endfunction()

add_library(opstamp_verilator_runtime STATIC
  ${VERILATOR_ROOT}/include/verilated.cpp
  ${VERILATOR_ROOT}/include/verilated_dpi.cpp
  ${VERILATOR_ROOT}/include/verilated_threads.cpp
  ${VERILATOR_ROOT}/include/verilated_vcd_c.cpp)
target_include_directories(opstamp_verilator_runtime SYSTEM PUBLIC
  ${VERILATOR_ROOT}/include ${VERILATOR_ROOT}/include/vltstd)
target_link_libraries(opstamp_verilator_runtime PUBLIC Threads::Threads)
target_compile_options(opstamp_verilator_runtime PRIVATE -O1)
opstamp_foreign_code(opstamp_verilator_runtime)

# Generates the C++, and compiles none of it.
add_custom_target(${OPSTAMP_TARGET_PREFIX}verilate)

# opstamp_verilate(CLASS TOP module SOURCES ... [TRACE] [FLAGS ...]) declares the library opstamp_CLASS, with
# "CLASS.h".
function(opstamp_verilate class)
  cmake_parse_arguments(ARG "TRACE" "TOP" "SOURCES;FLAGS" ${ARGN})
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${class})
  set(script ${PROJECT_SOURCE_DIR}/sim/cmake/verilate.cmake)
  # -fno-split and -fno-dfg keep work under the conditions that the RTL put it under, which is faster.
  # Warnings are lint-rtl's job: a newer Verilator's must not stop a user's build.
  set(command ${VERILATOR_BIN} --cc --prefix ${class} --top-module ${ARG_TOP} -O3 -fno-split -fno-dfg --flatten
              --output-split 0 --x-assign 0 --x-initial 0 --timescale 1ns/100ps -Wno-fatal ${ARG_FLAGS}
              ${ARG_SOURCES})
  if(ARG_TRACE)
    list(APPEND command --trace --no-trace-params)
  endif()
  add_custom_command(
    OUTPUT ${folder}/fast.cc ${folder}/slow.cc ${folder}/${class}.h ${folder}/${class}___024root.h
    COMMAND ${CMAKE_COMMAND} "-DCOMMAND=${command}" -DFOLDER=${folder}
            "-DROOTS=${PROJECT_BINARY_DIR};${PROJECT_SOURCE_DIR}" -P ${script}
    DEPENDS ${ARG_SOURCES} ${script}
    COMMENT "Verilating ${class}"
    VERBATIM)
  add_custom_target(${OPSTAMP_TARGET_PREFIX}verilate_${class} DEPENDS ${folder}/fast.cc)
  add_dependencies(${OPSTAMP_TARGET_PREFIX}verilate ${OPSTAMP_TARGET_PREFIX}verilate_${class})
  add_library(opstamp_${class} STATIC ${folder}/fast.cc ${folder}/slow.cc)
  add_dependencies(opstamp_${class} ${OPSTAMP_TARGET_PREFIX}verilate_${class})
  # In every build type, because an unoptimised model is too slow to use.
  set_source_files_properties(${folder}/fast.cc PROPERTIES COMPILE_OPTIONS -O2)
  set_source_files_properties(${folder}/slow.cc PROPERTIES COMPILE_OPTIONS -O1)
  target_include_directories(opstamp_${class} SYSTEM PUBLIC ${folder})
  target_compile_options(opstamp_${class} PRIVATE -fmacro-prefix-map=${PROJECT_BINARY_DIR}/=)
  target_link_libraries(opstamp_${class} PUBLIC opstamp_verilator_runtime)
  opstamp_foreign_code(opstamp_${class})
endfunction()
