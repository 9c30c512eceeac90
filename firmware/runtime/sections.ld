/* Only firmware for the stamp unit loads gp with this, and only its markers are within reach of it. */
__global_pointer$ = OPSTAMP_STAMP_BASE + 0x800;
/* The sections of <opstamp/sections.h>. Sites start at 8 because 0 is no site; the linker loads the
   first 255 with one instruction. */
.opstamp.sites 8 (INFO) : { KEEP(*(.opstamp.sites)) }
.opstamp.text 0 (INFO) : { KEEP(*(.opstamp.text)) }
.opstamp.probes 0 (INFO) : { *(.opstamp.probes) }
.opstamp.sums OPSTAMP_SUMS_BASE (INFO) : { KEEP(*(.opstamp.sums)) }
/DISCARD/ : { *(.eh_frame .fini_array .fini_array.* .comment) }
