# scripts/test.sh --interop installs what these need, and is the only way that they are run.
set(venv ${PROJECT_BINARY_DIR}/interop-venv)

function(interop_test name)
  add_test(NAME Interop.${name} COMMAND ${ARGN})
  set_tests_properties(Interop.${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT
                       "OPSTAMP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache;OPSTAMP_CLI=$<TARGET_FILE:opstamp>")
endfunction()

interop_test(tt_perf_report ${CMAKE_CURRENT_SOURCE_DIR}/tt_perf_report.sh $<TARGET_FILE:opstamp>
             ${venv}/bin/tt-perf-report)
set_tests_properties(Interop.tt_perf_report PROPERTIES SKIP_RETURN_CODE 77)

file(GLOB files CONFIGURE_DEPENDS test_*.py)
foreach(file ${files})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "\\1" name ${file})
  interop_test(${name} ${venv}/bin/python -m pytest -q -p no:cacheprovider ${file})
endforeach()

# The examples take the RTL that this build has installed, and their two models are built at once.
set_property(TEST Interop.testbench APPEND PROPERTY ENVIRONMENT OPSTAMP_CORES=${PROJECT_BINARY_DIR}/cores)
set_tests_properties(Interop.stamp_proof Interop.stamp_unit PROPERTIES COST 100)
set_tests_properties(Interop.testbench PROPERTIES COST 100 PROCESSORS 2)

# The wheel that one test builds is what those of tests/python import.
set_tests_properties(Interop.wheel PROPERTIES FIXTURES_SETUP wheel COST 200)
file(GLOB files CONFIGURE_DEPENDS ../python/test_*.py)
foreach(file ${files})
  string(REGEX REPLACE ".*/test_(.*)\\.py" "python_\\1" name ${file})
  interop_test(${name} ${PROJECT_BINARY_DIR}/python-venv/bin/python -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(Interop.${name} PROPERTIES FIXTURES_REQUIRED wheel)
endforeach()

# The longest start first, so that no core is left with one at the end.
set_tests_properties(Interop.install Interop.pip Interop.released PROPERTIES COST 100)
set_tests_properties(Interop.cores Interop.explorer Interop.standalone Interop.tasks PROPERTIES COST 50)
