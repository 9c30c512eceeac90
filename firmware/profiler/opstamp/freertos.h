// Gives each FreeRTOS task a track. Define OPSTAMP_PORT_TASKS in opstamp_port.h, and put this last in
// FreeRTOSConfig.h:
//
//   #include <opstamp/freertos.h>
//
// Tasks are numbered as they are created, from 1, and task 0 is whatever called opstamp_start().
#ifndef OPSTAMP_FREERTOS_H
#define OPSTAMP_FREERTOS_H

#ifndef __ASSEMBLER__
#include <opstamp/profiler.h>

#if OPSTAMP_PROFILE
#if OPSTAMP_PORT_TASKS < 2
#error \
    "opstamp_port.h must define OPSTAMP_PORT_TASKS: how many tasks are created, the idle task too, plus one"
#endif
#if defined(configNUMBER_OF_CORES) && configNUMBER_OF_CORES > 1
#error "opstamp cannot follow a task from one hart to another"
#endif

// For the uxTaskNumber of a task's control block.
#undef configUSE_TRACE_FACILITY
#define configUSE_TRACE_FACILITY 1

#define traceTASK_CREATE(task) \
  ((task)->uxTaskNumber = opstamp_new_task(), opstamp_task_name((task)->uxTaskNumber, (task)->pcTaskName))
#define traceTASK_SWITCHED_IN() opstamp_task_switch(pxCurrentTCB->uxTaskNumber)
#endif

#endif
#endif
