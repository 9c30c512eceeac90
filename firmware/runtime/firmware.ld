#include <opstamp/memory_map.h>

ENTRY(_start)
SECTIONS {
  .text OPSTAMP_L1_BASE : { KEEP(*(.header)) *(.text .text.* .rodata .rodata.* .srodata .srodata.*) }
  .data : { *(.data .data.* .sdata .sdata.* .bss .bss.* .sbss .sbss.*) }
#include "sections.ld"
}
ASSERT(SIZEOF(.text) <= OPSTAMP_FIRMWARE_BYTES, "the firmware overlaps the mailbox")
ASSERT(SIZEOF(.data) == 0, "five RISCs share the firmware, so it can have no variables")
