// Carries out a workload's steps.
#pragma once

#include "host/record/ops/queue.hpp"
#include "host/record/workload/workload.hpp"

namespace opstamp {

// Builds every kernel, and allocates every tensor, without a device. After this, running the workload cannot
// fail for its input. Throws Error with the workload's file and line.
// Returns the op ids at which a program is new, and so not in the program cache.
std::set<OpId> check_workload(const Workload& workload, KernelBuilder& builder, bool has_profiler);

// Gives `sink` the workload's graph, with dispatch off: nothing has to fit. Throws Error as check_workload
// does.
void trace_workload(const Workload& workload, KernelBuilder& builder, bool has_profiler,
                    graph::EventSink sink);

// Stops early if the queue's session does.
void run_workload(const Workload& workload, Queue& queue);

}  // namespace opstamp
