/* The last 64 bytes of memory are the launch message, where dispatcher.hpp expects it. */
MEMORY { ram : ORIGIN = 0, LENGTH = 32K - 64 }
ENTRY(_start)
SECTIONS {
  .text : { *(.text.start) *(.text .text.*) } > ram
  .data : { *(.rodata .rodata.* .srodata .srodata.* .sdata .sdata.* .data .data.*) } > ram
  .bss : { *(.sbss .sbss.* .bss .bss.*) } > ram
  launch_message = ORIGIN(ram) + LENGTH(ram);
  stack_top = launch_message;
  /* With this in gp, a marker for the stamp unit is one instruction. */
  __global_pointer$ = 0x40000800;
  ASSERT(stack_top - . >= 1K, "there is no room for the stack")
}
