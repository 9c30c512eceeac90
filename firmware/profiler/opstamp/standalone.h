// The port for your own firmware. Its buffers are read from a dump of memory, by the testbench link, or from
// what opstamp_drain() sends.
// Your opstamp_port.h defines the clock, as port_options.h lists, and then includes this header. opstamp.c is
// the file to link.
#ifndef OPSTAMP_STANDALONE_H
#define OPSTAMP_STANDALONE_H

#include <opstamp/port_options.h>

#ifdef __cplusplus
extern "C" {
#endif

// For opstamp_interrupt_enter() and _leave(). With the stamp unit, `offset` says whether _enter() began a
// zone. `cursor` is unused, and stays for released code.
struct opstamp_interrupted {
  uintptr_t offset;
  uint32_t* cursor;
};

#ifdef OPSTAMP_PORT_UNIT_ADDRESS
#define OPSTAMP_IN_SOFTWARE_ONLY __attribute__((error("the stamp unit has no tasks, and cannot pause")))
#else
#define OPSTAMP_IN_SOFTWARE_ONLY
#endif

#if OPSTAMP_PROFILE
// Each hart calls this once, with a buffer of its own of at least 4 KiB, and 1 KiB more for each further
// task. Returns 0, or -1 if the buffer is too small or the hart's number too large. Earlier markers are
// ignored; with the cursor in tp, there may be none.
int opstamp_start(void* buffer, size_t bytes);
// A further buffer, for the markers of interrupt handlers. Add one for each level of nesting, up to three.
int opstamp_add_interrupt_buffer(void* buffer, size_t bytes);

// These bound a launch, on the task that calls them. Task 0's markers outside one are counted as lost.
// Another task's go to the op that task 0 has open.
void opstamp_op_begin(uint32_t op_id);
void opstamp_op_end(void);
// In place of opstamp_op_begin(), for an op that came with a serial, as in a launch message.
void opstamp_op_begin_serial(uint32_t op_id, uint32_t serial);

// Sends what this hart has recorded since the last call, as frames of at most OPSTAMP_FRAME_MAX_BYTES, each
// in one call of `write`. It sends nothing if nothing is new. Two calls on one hart must not overlap.
void opstamp_drain(void (*write)(void* context, const void* bytes, size_t count), void* context);

// These bound a handler's markers. Interrupts must be masked during both.
void opstamp_interrupt_enter(struct opstamp_interrupted* saved);
void opstamp_interrupt_leave(const struct opstamp_interrupted* saved);

// The scheduler calls this with interrupts masked, as it resumes a task. The caller of opstamp_start() is
// task 0.
OPSTAMP_IN_SOFTWARE_ONLY void opstamp_task_switch(uint32_t task);
// The first 23 bytes are copied. Before opstamp_start(), only the pointer is kept.
OPSTAMP_IN_SOFTWARE_ONLY void opstamp_task_name(uint32_t task, const char* name);
// 1, 2 and so on, for a scheduler whose tasks have no numbers.
OPSTAMP_IN_SOFTWARE_ONLY uint32_t opstamp_new_task(void);

// Switches this hart's recording off, and on again. Zones and ops that are open still get their ends.
OPSTAMP_IN_SOFTWARE_ONLY void opstamp_pause(void);
OPSTAMP_IN_SOFTWARE_ONLY void opstamp_resume(void);

// For a trap handler or a watchdog that will not return: notes mepc, mcause and mtval for the report.
void opstamp_stopped_at(uintptr_t pc, uintptr_t cause, uintptr_t value);
#else
#define opstamp_start(buffer, bytes) ((void)(buffer), (void)(bytes), opstamp_unused(0))
#define opstamp_add_interrupt_buffer opstamp_start
#define opstamp_op_begin(op_id) ((void)(op_id))
#define opstamp_op_end() ((void)0)
#define opstamp_op_begin_serial(op_id, serial) ((void)(op_id), (void)(serial))
#define opstamp_drain(write, context) ((void)(write), (void)(context))
#define opstamp_interrupt_enter(saved) ((void)(saved))
#define opstamp_interrupt_leave(saved) ((void)(saved))
#define opstamp_task_switch(task) ((void)(task))
#define opstamp_task_name(task, name) ((void)(task), (void)(name))
#define opstamp_new_task() ((uint32_t)opstamp_unused(0))
#define opstamp_pause() ((void)0)
#define opstamp_resume() ((void)0)
#define opstamp_mark_clock() ((void)0)
#define opstamp_stopped_at(pc, cause, value) ((void)(pc), (void)(cause), (void)(value))
OPSTAMP_INLINE int opstamp_unused(int result) { return result; }
#endif

#ifdef __cplusplus
}
#endif

#define OPSTAMP_SAMPLE_CLOCK(kind) OPSTAMP_PROBED_CLOCK(kind, "0")
#define OPSTAMP_SITE_PLUS(number, extra) OPSTAMP_LABEL_PLUS(OPSTAMP_SITE(number), extra)
// Tells the audit that the firmware came this way.
#define OPSTAMP_PASS_PROBE(kind) __asm__ __inline__ __volatile__(OPSTAMP_PROBE(kind, "0") "nop" ::"i"(0))

// clang-format off
#define OPSTAMP_START_SUM(number, name) {                                                \
  opstamp_sum_at(__extension__({                                                         \
    OPSTAMP_DEFINE_SITE(OPSTAMP_SUMS_SECTION, OPSTAMP_SUM_BYTES, number, name);          \
    OPSTAMP_SITE_PLUS(number, OPSTAMP_DUMP_SUM_SITE + OPSTAMP_SITE_CHECK(name));         \
  })),                                                                                   \
  OPSTAMP_PROBED_CLOCK(OPSTAMP_PROBE_SUM_START, OPSTAMP_SITE(number))                    \
}
// clang-format on

#ifdef OPSTAMP_PORT_UNIT_ADDRESS
#include <opstamp/standalone_unit.h>
#else
#include <opstamp/markers_slots.h>
#endif

OPSTAMP_INLINE void opstamp_leave_op(const char* scope) {
  (void)scope;
  opstamp_op_end();
}

OPSTAMP_INLINE void opstamp_begin_launch(const volatile struct opstamp_launch_message* message) {
  opstamp_op_begin_serial(message->op_id, message->serial);
}

OPSTAMP_INLINE void opstamp_leave_interrupt(const struct opstamp_interrupted* scope) {
  opstamp_interrupt_leave(scope);
}

// The hooks above, to the end of the scope.
#define OPSTAMP_OP(op_id) \
  __attribute__((cleanup(opstamp_leave_op), unused)) char opstamp_op_scope = (opstamp_op_begin(op_id), 0)
#define OPSTAMP_LAUNCH(message)                                              \
  __attribute__((cleanup(opstamp_leave_op), unused)) char opstamp_op_scope = \
      (opstamp_begin_launch(message), 0)
#define OPSTAMP_INTERRUPT()                                                                             \
  __attribute__((cleanup(opstamp_leave_interrupt))) struct opstamp_interrupted opstamp_interrupt_scope; \
  opstamp_interrupt_enter(&opstamp_interrupt_scope)

#endif
