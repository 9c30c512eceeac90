// All five RISCs leave reset here.
#include <opstamp/firmware_header.h>
#include <opstamp/memory_map.h>

  .section .header, "ax", @progbits
  .option push
  .option norelax
  .globl _start
_start:
  .org OPSTAMP_FIRMWARE_RESET
  j reset
  .org OPSTAMP_FIRMWARE_MAGIC
  .4byte OPSTAMP_FIRMWARE_MAGIC_VALUE
  .org OPSTAMP_FIRMWARE_VERSION
  .4byte OPSTAMP_FORMAT_VERSION
  .org OPSTAMP_FIRMWARE_PROFILES
#ifdef OPSTAMP_STAMP_UNIT
  .4byte OPSTAMP_FIRMWARE_USES_UNIT
#elif OPSTAMP_PROFILE
  .4byte 1
  .org OPSTAMP_FIRMWARE_TURN
  j opstamp_turn
#endif
#if OPSTAMP_PROFILE
  .org OPSTAMP_FIRMWARE_MARK_CLOCK
  j opstamp_mark_clock
#endif
  .org OPSTAMP_FIRMWARE_HEADER_BYTES
  .option pop

  .text
  .type reset, @function
reset:
  li sp, OPSTAMP_STACK_TOP
  li tp, 0
  // Without a handler, a trap stops the RISC where the host can see it.
  csrw mtvec, zero
  // The event line ends wfi. Interrupts stay off.
  li t0, 1 << 11
  csrw mie, t0
  tail firmware_main
