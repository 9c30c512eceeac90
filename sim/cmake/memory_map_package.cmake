# cmake -DHEADER=memory_map.h -DOUTPUT=memory_map_pkg.sv -P memory_map_package.cmake
# Turns each `#define OPSTAMP_NAME number` into a SystemVerilog constant NAME.

file(STRINGS ${HEADER} defines REGEX "^#define OPSTAMP_[A-Z0-9_]+ ")
set(text "// Generated from memory_map.h.\npackage memory_map_pkg;\n")
foreach(line IN LISTS defines)
  if(NOT line MATCHES "^#define OPSTAMP_([A-Z0-9_]+) +(0x[0-9A-Fa-f]+|[0-9]+) *(//.*)?$")
    message(FATAL_ERROR "${HEADER}: the value must be a plain number in: ${line}")
  endif()
  string(REPLACE "0x" "32'h" value ${CMAKE_MATCH_2})
  string(APPEND text "  localparam logic [31:0] ${CMAKE_MATCH_1} = ${value};\n")
endforeach()
file(WRITE ${OUTPUT} "${text}endpackage\n")
