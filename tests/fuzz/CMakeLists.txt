# Each fuzzer is a test: a short run from a fixed seed. For a long one, run it with a corpus folder of your own.
set(seeded ${CMAKE_CURRENT_SOURCE_DIR}/seeded.sh)
function(fuzzer name runs)
  add_executable(${name}_fuzz ${name}_fuzz.cpp)
  target_link_libraries(${name}_fuzz PRIVATE opstamp::host)
  target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
  opstamp_warnings(${name}_fuzz)
  file(GLOB seeds ${ARGN})
  list(JOIN seeds "," seeds)
  add_test(NAME Fuzz.${name} COMMAND ${seeded} $<TARGET_FILE:${name}_fuzz> -runs=${runs} -max_total_time=25
                                     -timeout=20 -malloc_limit_mb=128 -seed_inputs=${seeds})
  set_tests_properties(Fuzz.${name} PROPERTIES COST 25)
endfunction()

set(golden ${PROJECT_SOURCE_DIR}/tests/golden)
fuzzer(capture 10000 ${golden}/*/*/capture.opstamp)
fuzzer(dump 10000 ${golden}/*/*/memory.bin)
target_compile_definitions(dump_fuzz PRIVATE OPSTAMP_GOLDEN_ELF="${golden}/v1/dump/firmware.elf")
fuzzer(ring 100000 ${golden}/v1/bare/capture.opstamp)
fuzzer(unit 30000 ${golden}/v4/*/memory.bin)
fuzzer(text 50000 seeds/* ${golden}/*/*.toml ${PROJECT_SOURCE_DIR}/examples/*/*.toml)
fuzzer(spec 10000 spec_seeds/*)
fuzzer(graph 10000 graph_seeds/*)
fuzzer(import 5000 seeds/host_log.csv ${golden}/v1/clean/profile_log_device.csv ${golden}/v1/clean/ops_perf_results.csv)

add_test(NAME Seed.ReachesAFuzzer COMMAND ${seeded} $<TARGET_FILE:ring_fuzz> -runs=1)
set_tests_properties(Seed.ReachesAFuzzer PROPERTIES ENVIRONMENT OPSTAMP_SEED=4242
                                                    PASS_REGULAR_EXPRESSION "INFO: Seed: 4242\n")
