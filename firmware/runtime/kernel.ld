#include <opstamp/firmware_header.h>
#include <opstamp/memory_map.h>

/* No size is checked here: the host knows how much room there is, and says by how much a kernel is over. */
ENTRY(_Z11kernel_mainv)
opstamp_turn = OPSTAMP_L1_BASE + OPSTAMP_FIRMWARE_TURN;
opstamp_mark_clock = OPSTAMP_L1_BASE + OPSTAMP_FIRMWARE_MARK_CLOCK;
PROVIDE(_Z11kernel_mainv = 0);

SECTIONS {
  .text OPSTAMP_KERNEL_BASE : {
    /* A KernelHeader. */
    LONG(_Z11kernel_mainv)
    LONG(LOADADDR(.data)) LONG(ADDR(.data)) LONG(ADDR(.bss)) LONG(opstamp_kernel_limit)
    LONG(opstamp_constructors) LONG(opstamp_constructors_end)
    LONG(OPSTAMP_SUMS_BASE + SIZEOF(.opstamp.sums))
    *(.text .text.*)
  }
  .rodata : {
    *(.rodata .rodata.* .srodata .srodata.*)
    . = ALIGN(4);
    opstamp_constructors = .;
    KEEP(*(SORT_BY_INIT_PRIORITY(.init_array.*))) KEEP(*(.init_array))
    opstamp_constructors_end = .;
  }
  opstamp_data_source = ALIGN(4);
  .data ALIGN(opstamp_data_source + SIZEOF(.data), ALIGNOF(.data)) : AT(opstamp_data_source) {
    *(.data .data.* .sdata .sdata.*)
    . = ALIGN(4);
  }
  .bss (NOLOAD) : AT(ADDR(.bss)) ALIGN(4) {
    *(.bss .bss.* .sbss .sbss.* COMMON)
    . = ALIGN(4);
    opstamp_kernel_limit = .;
  }
  .tdata : { *(.tdata .tdata.* .tbss .tbss.*) }
#include "sections.ld"
}
ASSERT(SIZEOF(.tdata) == 0, "a kernel cannot have thread_local variables; each RISC has its own copy of plain ones")
