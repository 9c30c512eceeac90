// What people read for a RISC, a hart, a task or a level of interrupt.
#pragma once

#include "host/base/run.hpp"
#include "host/base/sites.hpp"

namespace opstamp {

// Whether the chip is that of a dump, which has harts and no tiles.
inline bool has_harts(std::string_view arch) { return arch == "rv32" || arch == "rv64"; }
inline std::string unit_of(std::string_view arch) { return has_harts(arch) ? "hart" : "core"; }

// As in logs, with a foreign RISC's own name.
std::string_view name_of(Risc risc, const RunInfo& run);
// The RISC of that name, whatever its case and underscores, if the run may have one.
std::optional<Risc> risc_named(std::string_view name, const RunInfo& run);

bool is_trisc(Risc risc, const RunInfo& run);
bool is_data_mover(Risc risc, const RunInfo& run);

// tt-metal's trace-only mode times whole replays, on a RISC that stands for the core, and no op.
bool has_only_traces(const RunInfo& run);

// "core (1,0)"; or "hart 1", unless the port has named it.
std::string name_of(CoreCoord core, const RunInfo& run);

// Within its core: "NCRISC"; or "hart", "IRQ_1", or a task's name.
std::string name_of(const RiscAddress& where, const RunInfo& run);

// "device 0, core (1,0), NCRISC"; or "hart 1", "hart 1, IRQ_1" and "hart 1, task idle".
std::string describe(const RiscAddress& where, const RunInfo& run);

// A hart's firmware and kernel zones are "BRISC-..." only in the files that tt-metal's tools read.
std::string name_of(const Site& site, const RunInfo& run);

// The name that the firmware gave its task, or null.
const std::string* task_name_of(const RiscAddress& where, const RunInfo& run);

}  // namespace opstamp
