# The package's native parts. Its folder is laid out as a prefix, so bin/opstamp finds share/opstamp as usual.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE core.cpp)
target_link_libraries(_core PRIVATE opstamp::render)
target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL)
target_compile_definitions(_core PRIVATE OPSTAMP_VERSION="${PROJECT_VERSION}" OPSTAMP_HAS_MODEL=$<BOOL:${OPSTAMP_MODEL}>)
opstamp_warnings(_core)

install(TARGETS _core LIBRARY DESTINATION opstamp)
install(TARGETS opstamp opstamp_link RUNTIME DESTINATION opstamp/bin LIBRARY DESTINATION opstamp/lib)
install(FILES ../host/include/opstamp/link.h ../host/include/opstamp/link.hpp DESTINATION opstamp/include/opstamp)
install(FILES ../host/record/link/opstamp_link_pkg.sv ../host/record/link/opstamp_link_dpi.c
        DESTINATION opstamp/share/opstamp/link)
install(DIRECTORY ../firmware/profiler ../stamp_unit DESTINATION opstamp/share/opstamp)
if(OPSTAMP_FIRMWARE)
  install(DIRECTORY ${opstamp_SDK_DIR} DESTINATION opstamp/share PATTERN *.d EXCLUDE)
endif()
