/* It needs no word about opstamp: the linker keeps sections that are not loaded. */
ENTRY(_start)
PHDRS { code PT_LOAD; data PT_LOAD; }
SECTIONS {
  .text 0x80000000 : { *(.text.start) *(.text .text.*) } :code
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }
  .data ALIGN(4096) : { __global_pointer$ = . + 0x800; *(.sdata .sdata.* .data .data.*) } :data
  .bss : { *(.sbss .sbss.* .bss .bss.*) } :data
  stack_top = ALIGN(16) + 2 * 16K;
}
