# cmake -DCOMMAND=verilator;... -DFOLDER=... -DROOTS=... -P verilate.cmake
# Runs Verilator into an empty FOLDER, and gathers its many sources, whose names are not known ahead, into
# fast.cc (run every cycle) and slow.cc (run once). Two files also compile much sooner than twenty.

file(REMOVE_RECURSE ${FOLDER})
execute_process(COMMAND ${COMMAND} --Mdir ${FOLDER} COMMAND_ERROR_IS_FATAL ANY)
file(GLOB sources RELATIVE ${FOLDER} ${FOLDER}/*.cpp)
foreach(source IN LISTS sources)
  # Verilator's messages name the RTL by its full path, which an installed program must not hold.
  file(READ ${FOLDER}/${source} text)
  foreach(root IN LISTS ROOTS)
    string(REPLACE "\"${root}/" "\"" text "${text}")
  endforeach()
  # The harness fills the memories of backdoor.vlt itself, so zeroing them first would be wasted.
  string(REGEX REPLACE "for \\([^)]*\\) {[ \n]*vlSelf->[A-Za-z0-9_]*__(words_q|local_ram_q)\\[__Vi0\\] = 0;[ \n]*}" ""
                       text "${text}")
  file(WRITE ${FOLDER}/${source} "${text}")
  if(source MATCHES "__(Slow|Syms|Trace)")
    file(APPEND ${FOLDER}/slow.cc "#include \"${source}\"\n")
  else()
    file(APPEND ${FOLDER}/fast.cc "#include \"${source}\"\n")
  endif()
endforeach()
