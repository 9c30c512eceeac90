# The tile with Ibex and with PicoRV32, whose RTL is installed from PyPI into cores/ of the build folder.
# Included by sim/CMakeLists.txt.

set(packages ${PROJECT_BINARY_DIR}/cores)
set(requirements ${CMAKE_CURRENT_SOURCE_DIR}/core-requirements.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${requirements})

# The copy is made last, so an install that was cut short is done again.
execute_process(COMMAND ${CMAKE_COMMAND} -E compare_files ${requirements} ${packages}/requirements.txt
                RESULT_VARIABLE is_stale OUTPUT_QUIET ERROR_QUIET)
if(is_stale)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  file(REMOVE_RECURSE ${packages})
  execute_process(COMMAND ${Python3_EXECUTABLE} -m venv ${packages}/venv RESULT_VARIABLE failed)
  if(NOT failed)
    execute_process(COMMAND ${packages}/venv/bin/pip install --quiet --disable-pip-version-check --no-compile
                            --no-deps --target ${packages} --requirement ${requirements} RESULT_VARIABLE failed)
  endif()
  if(failed)
    message(FATAL_ERROR "Cannot install ${requirements}. That needs Python's venv module (python3-venv) and "
                        "PyPI. To build without the other cores, pass -DOPSTAMP_OTHER_CORES=OFF.")
  endif()
  file(REMOVE_RECURSE ${packages}/venv)
  file(COPY_FILE ${requirements} ${packages}/requirements.txt)
endif()

# As for our own core, the full model has waves and the stamp unit, and the usual one has neither.
function(other_core class name)
  cmake_parse_arguments(ARG "" "" "SOURCES;FLAGS" ${ARGN})
  set(sources ${rtl}/other_cores.vlt ${tile_head_rtl} ${rtl}/core_pkg.sv ${ARG_SOURCES} ${rtl}/rvfi_control.sv
              ${rtl}/${name}/core.sv ${tile_body_rtl})
  # Unsplit, Ibex's large always_comb blocks look like loops, and are evaluated several times a cycle.
  opstamp_verilate(${class} TOP tile SOURCES ${sources} FLAGS ${ARG_FLAGS} -fsplit -fdfg -GHasStampUnit=0)
  opstamp_verilate(${class}Full TOP tile SOURCES ${sources} TRACE FLAGS ${ARG_FLAGS} -fsplit -fdfg)
  foreach(model ${class} ${class}Full)
    # Most of this file is a second copy of the core's logic, which runs once.
    set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/${model}/slow.cc PROPERTIES COMPILE_OPTIONS -O0)
    add_dependencies(verilate_${model} opstamp_memory_map_package)
    target_link_libraries(opstamp_sim PRIVATE opstamp_${model})
  endforeach()
  add_custom_target(lint-rtl-${name} VERBATIM COMMAND ${VERILATOR_BIN} --lint-only -Wall --timescale 1ns/100ps
                                                      --top-module tile ${ARG_FLAGS} ${sources})
  add_dependencies(lint-rtl-${name} opstamp_memory_map_package)
  add_dependencies(lint-rtl lint-rtl-${name})
endfunction()

set(ibex ${packages}/pythondata_cpu_ibex/system_verilog)
set(lowrisc ${ibex}/vendor/lowrisc_ip)
other_core(VtileIbex ibex
  SOURCES ${lowrisc}/ip/prim/rtl/prim_cipher_pkg.sv ${ibex}/rtl/ibex_pkg.sv
  FLAGS -DRVFI -DSYNTHESIS -DDV_FCOV_DISABLE -y ${ibex}/rtl -y ${lowrisc}/ip/prim/rtl -I${lowrisc}/dv/sv/dv_utils)
other_core(VtilePicorv32 picorv32
  SOURCES ${rtl}/core_csrs.sv ${packages}/pythondata_cpu_picorv32/verilog/picorv32.v
  FLAGS -DRISCV_FORMAL)
target_compile_definitions(opstamp_sim PRIVATE OPSTAMP_OTHER_CORES)
