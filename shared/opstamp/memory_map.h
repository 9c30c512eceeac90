// The tile's memory map: the one source for firmware, linker scripts, host and RTL.
// Keep each value a plain number: the build turns these lines into a SystemVerilog package.
#ifndef OPSTAMP_MEMORY_MAP_H
#define OPSTAMP_MEMORY_MAP_H

#define OPSTAMP_RISC_COUNT 5

// L1 is shared by the five RISCs. They leave reset at its first address. Nothing is mapped at
// address 0, so a null pointer traps.
#define OPSTAMP_L1_BASE 0x10000000
#define OPSTAMP_L1_BYTES 0x16E000
#define OPSTAMP_FIRMWARE_BYTES 0x4000
#define OPSTAMP_MAILBOX_BASE 0x10004000
#define OPSTAMP_MAILBOX_BYTES 0x2000

// Each RISC sees L1 again here, shifted by its KERNEL_OFFSET register. Every kernel is linked for
// this window, so one image runs on any RISC from any place in L1.
#define OPSTAMP_KERNEL_BASE 0x20000000
#define OPSTAMP_KERNEL_WINDOW_BYTES 0x200000

// Private to each RISC. The stack is lowest, so that overflowing it traps.
#define OPSTAMP_LOCAL_BASE 0xFFB00000
#define OPSTAMP_LOCAL_BYTES 0x8000
#define OPSTAMP_STACK_TOP 0xFFB05E00
#define OPSTAMP_LAUNCH_CONTEXT_BASE 0xFFB05E00
#define OPSTAMP_PROFILER_STATE_BASE 0xFFB05F00
#define OPSTAMP_SUMS_BASE 0xFFB06000
#define OPSTAMP_MAX_SUMS 256

// Each RISC's own stream of the stamp unit, for stores of whole words. It is there once any RISC has written
// to STAMP_ENABLE.
#define OPSTAMP_STAMP_BASE 0x30000000
#define OPSTAMP_REG_STAMP_ENABLE 0xFFFFF828

// Registers take whole words only. They lie in the top 2 KiB, which `lw rd, imm(zero)` reaches.
// Reading CLOCK_LOW copies the high half to CLOCK_HIGH_LATCH, which all five RISCs share.
#define OPSTAMP_REG_CLOCK_LOW 0xFFFFF800
#define OPSTAMP_REG_CLOCK_HIGH 0xFFFFF804
#define OPSTAMP_REG_CLOCK_HIGH_LATCH 0xFFFFF808
// Each RISC has an event bit, wired to its external interrupt line, which ends `wfi`. It is set by
// a write of that RISC's bit to WAKE, by its timer, and by any write that reaches L1 from outside
// the tile. Any write to EVENT_CLEAR clears the writer's bit.
#define OPSTAMP_REG_WAKE 0xFFFFF810
#define OPSTAMP_REG_EVENT_CLEAR 0xFFFFF814
// Write: set the writer's event bit after this many cycles; 0 cancels. Read: the cycles left.
#define OPSTAMP_REG_TIMER 0xFFFFF818
// The offset in L1 that the kernel window starts at.
#define OPSTAMP_REG_KERNEL_OFFSET 0xFFFFF81C
// Read only: the reader's number, from 0 (BRISC) to 4; the tile's place, as x | y << 8.
#define OPSTAMP_REG_RISC_INDEX 0xFFFFF820
#define OPSTAMP_REG_CORE_XY 0xFFFFF824
// Each RISC's DMA front end. A write to COMMAND starts a transfer: one of the kinds below, plus the
// peer as in CORE_XY. READS and WRITES count those not yet finished; each sets the tile's event bits.
#define OPSTAMP_REG_DMA_LOCAL 0xFFFFF840
#define OPSTAMP_REG_DMA_REMOTE 0xFFFFF844
#define OPSTAMP_REG_DMA_SIZE 0xFFFFF848
#define OPSTAMP_REG_DMA_COMMAND 0xFFFFF84C
#define OPSTAMP_REG_DMA_READS 0xFFFFF850
#define OPSTAMP_REG_DMA_WRITES 0xFFFFF854

// ADD and STORE take a word from SIZE to the remote address, and count as writes.
#define OPSTAMP_DMA_KIND_MASK 0xFFFF0000
#define OPSTAMP_DMA_READ 0x00000
#define OPSTAMP_DMA_WRITE 0x10000
#define OPSTAMP_DMA_ADD 0x20000
#define OPSTAMP_DMA_STORE 0x30000

// Two columns of the network lie outside the grid. DRAM's addresses start at 0 in each bank.
#define OPSTAMP_DISPATCH_COLUMN 254
#define OPSTAMP_DRAM_COLUMN 255

#endif
