# How the project's own libraries and test programs are declared.

if(OPSTAMP_SANITIZE)
  add_compile_options(-O1 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fno-sanitize-recover=all
                      -fsanitize=address,undefined,fuzzer-no-link)
  add_link_options(-fsanitize=address,undefined)
endif()

function(opstamp_warnings target)
  target_compile_options(${target} PRIVATE -Wall -Wextra -Wshadow -Wno-missing-field-initializers
                                           $<$<BOOL:${OPSTAMP_WERROR}>:-Werror>)
  # GCC 12 finds overlaps in std::string's own code where there are none.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-restrict>)
endfunction()

# opstamp_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) declares opstamp::NAME.
function(opstamp_library name)
  cmake_parse_arguments(ARG "" "" "SOURCES;PUBLIC;PRIVATE" ${ARGN})
  add_library(opstamp_${name} STATIC ${ARG_SOURCES})
  add_library(opstamp::${name} ALIAS opstamp_${name})
  target_include_directories(opstamp_${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_features(opstamp_${name} PUBLIC cxx_std_20)
  target_link_libraries(opstamp_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  set_target_properties(opstamp_${name} PROPERTIES UNITY_BUILD ${OPSTAMP_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  opstamp_warnings(opstamp_${name})
endfunction()

# opstamp_test(NAME SOURCES ... LIBRARIES ...) declares one GoogleTest program.
function(opstamp_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(${name} ${ARG_SOURCES})
  target_link_libraries(${name} PRIVATE ${ARG_LIBRARIES} GTest::gmock opstamp::test_main)
  # Test bodies are not hot, and optimising them would double the build time.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${OPSTAMP_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  opstamp_warnings(${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 600 ENVIRONMENT OPSTAMP_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel-cache)
endfunction()

# opstamp_embed_page(TARGET NAME) gives the target opstamp::page::NAME_html(), from web/NAME.
function(opstamp_embed_page target name)
  find_program(OPSTAMP_ESBUILD esbuild REQUIRED)
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(script ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}_html.cpp)
  file(GLOB parts CONFIGURE_DEPENDS ${web}/common/* ${web}/${name}/*)
  add_custom_command(OUTPUT ${output} DEPENDS ${parts} ${script} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DESBUILD=${OPSTAMP_ESBUILD} -DWEB=${web} -DPAGE=${name}
                             -DOUTPUT=${output} -P ${script})
  target_sources(${target} PRIVATE ${output})
  set_source_files_properties(${output} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
