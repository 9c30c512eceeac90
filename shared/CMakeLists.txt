add_library(opstamp_shared INTERFACE)
add_library(opstamp::shared ALIAS opstamp_shared)
target_include_directories(opstamp_shared INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
