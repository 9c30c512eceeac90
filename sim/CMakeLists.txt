include(${PROJECT_SOURCE_DIR}/cmake/verilator.cmake)

set(memory_map_header ${PROJECT_SOURCE_DIR}/shared/opstamp/memory_map.h)
set(memory_map_package ${CMAKE_CURRENT_BINARY_DIR}/memory_map_pkg.sv)
add_custom_command(
  OUTPUT ${memory_map_package}
  COMMAND ${CMAKE_COMMAND} -DHEADER=${memory_map_header} -DOUTPUT=${memory_map_package}
          -P ${CMAKE_CURRENT_SOURCE_DIR}/cmake/memory_map_package.cmake
  DEPENDS ${memory_map_header} cmake/memory_map_package.cmake
  VERBATIM)
add_custom_target(opstamp_memory_map_package DEPENDS ${memory_map_package})

set(rtl ${CMAKE_CURRENT_SOURCE_DIR}/rtl)
set(core_rtl ${rtl}/core_pkg.sv ${rtl}/core_execute.sv ${rtl}/core_muldiv.sv ${rtl}/core_csrs.sv ${rtl}/core.sv)
set(bare_rtl ${core_rtl} ${rtl}/bare_risc.sv)
# What comes before and after the core.
set(tile_head_rtl ${rtl}/waivers.vlt ${rtl}/backdoor.vlt ${memory_map_package})
set(unit_rtl pkg intake writer stream unit)
list(TRANSFORM unit_rtl REPLACE "(.+)" ${PROJECT_SOURCE_DIR}/stamp_unit/opstamp_stamp_\\1.sv)
set(tile_body_rtl ${unit_rtl} ${rtl}/tile_pkg.sv ${rtl}/store_queue.sv ${rtl}/risc_bus.sv ${rtl}/risc_registers.sv
                  ${rtl}/l1_memory.sv ${rtl}/dma_front_end.sv ${rtl}/wall_clock.sv ${rtl}/tile_stamps.sv
                  ${rtl}/tile.sv)
set(tile_rtl ${tile_head_rtl} ${core_rtl} ${tile_body_rtl})

# Even an idle stamp unit would slow our small core by a tenth, so the usual model has none.
opstamp_verilate(Vtile TOP tile SOURCES ${tile_rtl} FLAGS -GHasStampUnit=0)
opstamp_verilate(VtileTraced TOP tile SOURCES ${tile_rtl} TRACE)
opstamp_verilate(Vbare TOP bare_risc SOURCES ${bare_rtl} TRACE)

add_custom_target(${OPSTAMP_TARGET_PREFIX}lint-rtl
  COMMAND ${VERILATOR_BIN} --lint-only -Wall --top-module tile ${tile_rtl}
  COMMAND ${VERILATOR_BIN} --lint-only -Wall --top-module bare_risc ${bare_rtl}
  COMMAND ${VERILATOR_BIN} --lint-only -Wall --top-module opstamp_stamp_obi -F ${PROJECT_SOURCE_DIR}/stamp_unit/files.f
  COMMAND ${VERILATOR_BIN} --lint-only -Wall --top-module opstamp_stamp_apb -F ${PROJECT_SOURCE_DIR}/stamp_unit/files.f
  VERBATIM)
foreach(target verilate_Vtile verilate_VtileTraced lint-rtl)
  add_dependencies(${OPSTAMP_TARGET_PREFIX}${target} opstamp_memory_map_package)
endforeach()

opstamp_library(sim
  SOURCES exec.cpp fabric.cpp host_link.cpp sim_device.cpp thread_team.cpp tile.cpp waves.cpp
  PUBLIC opstamp::base
  PRIVATE opstamp_Vtile opstamp_VtileTraced opstamp_Vbare Threads::Threads)

if(OPSTAMP_OTHER_CORES)
  include(cmake/other_cores.cmake)
endif()
