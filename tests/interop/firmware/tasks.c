// A preemptive scheduler with two tasks beside the main line, all inside one op. With -DSWEEP the slices
// vary, so that a task is preempted at each instruction of its markers.
#include "board.h"

#define TASKS 3
#define STACK_WORDS 512
#define FRAME_WORDS 32  // x1 to x31 by number, and mepc in place of x0
#ifndef BUFFER_BYTES
#define BUFFER_BYTES (4 << 20)
#endif
#ifdef SWEEP
#define PASSES 6000
#define TURNS 0
#define SLICE(count) (320 + (count) % 301)
#elif defined(SLOW)  // the main line keeps the hart for longer than a marker's clock lasts
#define PASSES 2
#define TURNS 20000
#define SLICE(count) (running == 0 ? 5000000 : 30000)
#else
#define PASSES 5
#define TURNS 20000
#define SLICE(count) 30000
#endif

static char buffer[BUFFER_BYTES];
static uintptr_t stacks[TASKS][STACK_WORDS] __attribute__((aligned(16)));
static uintptr_t* frames[TASKS];
static volatile uint32_t is_done[TASKS];
volatile uint8_t preempted_at[65536];  // by the low half of the address

__attribute__((used)) uintptr_t* schedule(uintptr_t* frame) {
  static uint32_t running;
  static uint32_t slices;
  ++slices;
  preempted_at[(uint16_t)frame[0]] = 1;
  frames[running] = frame;
  running = (running + 1) % TASKS;
  set_alarm(SLICE(slices));
#ifndef UNHOOKED
  opstamp_task_switch(running);
#endif
  return frames[running];
}

#if __riscv_xlen == 32
#define STORE "sw"
#define LOAD "lw"
#else
#define STORE "sd"
#define LOAD "ld"
#endif
#define WORD OPSTAMP_STRING(__SIZEOF_POINTER__)
// clang-format off
// It leaves gp and tp alone, as FreeRTOS does.
#define EACH_REGISTER(instruction)                                                        \
  ".irp n, 1,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
  instruction " x\\n, \\n * " WORD "(sp)\n.endr\n"

static __attribute__((naked, aligned(4))) void on_tick(void) {
  __asm__(WITH_CSRS(
      "addi sp, sp, -32 * " WORD "\n" EACH_REGISTER(STORE) "csrr t0, mepc\n" STORE " t0, 0(sp)\n"
      "mv a0, sp\ncall schedule\nmv sp, a0\n"
      LOAD " t0, 0(sp)\ncsrw mepc, t0\n" EACH_REGISTER(LOAD) "addi sp, sp, 32 * " WORD "\nmret"));
}
// clang-format on

__attribute__((noinline)) void each_marker(uint32_t value) {
  OPSTAMP_ZONE("work");
  OPSTAMP_DATA("pass", value);
  spin(TURNS);
  OPSTAMP_EVENT("event");
}

static void task_main(uint32_t task) {
#ifdef OWN_OPS
  opstamp_op_begin(100 + task);
#endif
  OPSTAMP_BEGIN("task");
  for (uint32_t pass = 0; pass < PASSES; ++pass) {
    OPSTAMP_SUM_ZONE("sum");
    each_marker(pass);
  }
  OPSTAMP_END("task");
#ifdef OWN_OPS
  opstamp_op_end();
#endif
#ifdef WAITS
  OPSTAMP_ZONE("blocked");
#endif
  for (;;) is_done[task] = 1;
}

void hart_main(uint32_t hart) {
  if (hart != 0) return;
  opstamp_start(buffer, sizeof buffer);
  opstamp_task_name(1, "sensor");
  opstamp_task_name(2, "<b>log, \"2\"");
  for (uint32_t task = 1; task < TASKS; ++task) {
    frames[task] = &stacks[task][STACK_WORDS - FRAME_WORDS];
    frames[task][0] = (uintptr_t)task_main;
    frames[task][10] = task;
  }
  opstamp_op_begin(1);
  enable_interrupts(on_tick);
  set_alarm(100);
  while (!is_done[1] || !is_done[2]) drain_if_asked();
  opstamp_op_end();
  finish();
}
