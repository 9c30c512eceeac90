# Builds the SDK in share/opstamp: firmware images, and what the host needs to compile kernels.
find_program(OPSTAMP_RISCV_GCC riscv64-unknown-elf-gcc REQUIRED)
find_program(OPSTAMP_RISCV_AR riscv64-unknown-elf-ar REQUIRED)
find_program(OPSTAMP_RISCV_OBJCOPY riscv64-unknown-elf-objcopy REQUIRED)
find_program(OPSTAMP_RISCV_SIZE riscv64-unknown-elf-size REQUIRED)

set(sdk ${PROJECT_BINARY_DIR}/share/opstamp)
set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(work ${CMAKE_CURRENT_BINARY_DIR})
file(MAKE_DIRECTORY ${sdk}/firmware ${sdk}/lib)

set(outputs)
function(copy_to_sdk root pattern folder)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${root} ${root}/${pattern})
  foreach(file IN LISTS files)
    if(IS_SYMLINK ${root}/${file})
      continue()
    endif()
    add_custom_command(OUTPUT ${sdk}/${folder}/${file} DEPENDS ${root}/${file} COMMENT "Copying ${file}"
                       COMMAND ${CMAKE_COMMAND} -E copy ${root}/${file} ${sdk}/${folder}/${file})
    list(APPEND outputs ${sdk}/${folder}/${file})
  endforeach()
  set(outputs ${outputs} PARENT_SCOPE)
endfunction()

set(includes)
foreach(root ${PROJECT_SOURCE_DIR}/shared ${here}/profiler ${here}/runtime)
  copy_to_sdk(${root} opstamp/* include)
  list(APPEND includes -I${root})
endforeach()
copy_to_sdk(${here}/ports/tile *.h include)
copy_to_sdk(${here}/kernels * kernels)
copy_to_sdk(${PROJECT_SOURCE_DIR}/examples/demo * demo)

set(flags -march=rv32im_zicsr -mabi=ilp32 -O2 -g -ffreestanding -ffunction-sections -fno-strict-aliasing
          -fno-tree-loop-distribute-patterns -Wall -Wextra $<$<BOOL:${OPSTAMP_WERROR}>:-Werror>
          -ffile-prefix-map=${PROJECT_SOURCE_DIR}/=
          # The assembler hears only of these, and takes an empty folder to mean the current one.
          -fdebug-prefix-map=${PROJECT_SOURCE_DIR}/= -fdebug-prefix-map=${work}=. ${includes} -I${here}/ports/tile)

function(cross_compile source object)
  if(source MATCHES "\\.cpp$")
    set(language -std=c++20 -fno-exceptions -fno-rtti)
  endif()
  add_custom_command(OUTPUT ${object} DEPENDS ${here}/${source} DEPFILE ${object}.d COMMAND_EXPAND_LISTS
                     COMMAND ${OPSTAMP_RISCV_GCC} ${flags} ${language} ${ARGN} -MD -MF ${object}.d
                             -MT ${object} ${here}/${source} -o ${object})
endfunction()

cross_compile(runtime/firmware.ld ${work}/firmware.ld -E -P -x c)
cross_compile(runtime/kernel.ld ${sdk}/lib/kernel.ld -E -P -x c)
cross_compile(runtime/support.c ${work}/support.o -c)
add_custom_command(OUTPUT ${sdk}/lib/libsupport.a DEPENDS ${work}/support.o
                   COMMAND ${OPSTAMP_RISCV_AR} rcsD ${sdk}/lib/libsupport.a ${work}/support.o)
list(APPEND outputs ${sdk}/lib/kernel.ld ${sdk}/lib/libsupport.a)

# Assembly cannot include format.h.
file(STRINGS ${PROJECT_SOURCE_DIR}/shared/opstamp/format.h version REGEX "define OPSTAMP_FORMAT_VERSION")
string(REGEX REPLACE "#define ([A-Z_]+) " "-D\\1=" version "${version}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/shared/opstamp/format.h)

function(firmware_image name defines)
  set(objects)
  foreach(source runtime/start.S runtime/main.cpp runtime/launch.cpp runtime/dispatch.cpp ${ARGN})
    get_filename_component(stem ${source} NAME_WE)
    cross_compile(${source} ${work}/${name}-${stem}.o -c ${defines} ${version})
    list(APPEND objects ${work}/${name}-${stem}.o)
  endforeach()
  set(image ${sdk}/firmware/${name})
  add_custom_command(
    OUTPUT ${image}.elf ${image}.bin ${image}.hex
    DEPENDS ${objects} ${work}/firmware.ld ${sdk}/lib/libsupport.a
    WORKING_DIRECTORY ${sdk}/firmware
    COMMAND ${OPSTAMP_RISCV_GCC} -march=rv32im -mabi=ilp32 -nostdlib -Wl,--gc-sections -T ${work}/firmware.ld
            ${objects} ${sdk}/lib/libsupport.a -o ${name}.elf
    COMMAND ${OPSTAMP_RISCV_OBJCOPY} -O binary ${name}.elf ${name}.bin
    COMMAND ${OPSTAMP_RISCV_OBJCOPY} -O ihex ${name}.elf ${name}.hex
    COMMAND ${OPSTAMP_RISCV_SIZE} ${name}.elf
    COMMAND wc -c ${name}.elf ${name}.bin ${name}.hex
    COMMENT "Linking the ${name} firmware")
  set(outputs ${outputs} ${image}.elf PARENT_SCOPE)
endfunction()

firmware_image(tile -DOPSTAMP_PROFILE=1 runtime/calibrate.cpp profiler/profiler.c profiler/gap.c ports/tile/turn.c)
firmware_image(tile-unit "-DOPSTAMP_PROFILE=1;-DOPSTAMP_STAMP_UNIT" runtime/calibrate.cpp ports/tile/unit.c)
firmware_image(tile-bare -DOPSTAMP_PROFILE=0)

add_custom_target(opstamp_sdk ALL DEPENDS ${outputs})
