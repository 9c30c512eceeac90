"""An empty zone of tt-metal's device profiler, as a kernel for our core.

kernel_profiler.hpp and profiler_common.h are those of the pinned wheel. The headers that they
include describe a Tensix tile, so the few names that a zone needs are given here for ours. As on a card, the
state is in local RAM, the buffer is in L1, and the clock is a register. It is built as for a TRISC, which
leaves out the transport: nothing drains the buffer, and it is emptied between batches at no cost.
"""

import shutil
import sys

from harness import ROOT

sys.path.append(str(ROOT / "tests/interop"))
from wheels import TTNN, files_of  # noqa: E402

INCLUDE = "ttnn/tt_metal/hw/inc"
EMPTY = [
    "ckernel.h",
    "hostdev/dev_msgs.h",
    "internal/risc_attribs.h",
    "internal/hw_thread.h",
    "internal/ethernet/erisc.h",
    "internal/profiler/noc_event_profiler.hpp",
    "internal/profiler/perf_counters.hpp",
    "internal/profiler/synchronization_event_profiler.hpp",
]

PLATFORM = r"""
namespace std { using ::uint32_t; }
// A card's kernels are built with -flto, which makes the pointer to the buffer a constant. So does this.
namespace {
namespace kernel_profiler { extern "C" uint32_t wIndex, stackSize; }
#include "hostdev/profiler_common.h"
#define PROFILE_KERNEL 1
#define COMPILE_FOR_TRISC 0
#define PROCESSOR_COUNT 1
#define PROFILER_FULL_HOST_BUFFER_SIZE_PER_RISC 65536
#define invalidate_l1_cache()
#define tt_l1_ptr
#define tt_reg_ptr
#define RISCV_DEBUG_REG_WALL_CLOCK_L OPSTAMP_REG_CLOCK_LOW
namespace internal_ { constexpr uint32_t get_hw_thread_idx() { return 0; } }
struct profiler_msg_buffer_t { uint32_t data[kernel_profiler::PROFILER_L1_VECTOR_SIZE]; };
struct Mailbox { struct { profiler_msg_buffer_t buffer[1]; uint32_t control_vector[64]; } profiler; };
// A fixed address, as on a card. This one takes a single instruction to load.
#define GET_MAILBOX_ADDRESS_DEV(part) (OPSTAMP_L1_BASE + 0x100000 + __builtin_offsetof(Mailbox, part))

#include "kernel_profiler.hpp"
}

// Its two variables go to local RAM, where this kernel has no sums.
asm(".set wIndex, " OPSTAMP_STRING(OPSTAMP_SUMS_BASE) "\n"
    ".set stackSize, " OPSTAMP_STRING(OPSTAMP_SUMS_BASE) " + 4");

static void start_tracing() { kernel_profiler::stackSize = 0; }
#define START_BATCH() (kernel_profiler::wIndex = kernel_profiler::CUSTOM_MARKERS)
#define ZONE() DeviceZoneScopedN("empty")
"""


def generate(folder):
    """Puts the headers in the folder. The source returned defines start_tracing(), START_BATCH(), ZONE()."""
    wheel = files_of(TTNN, INCLUDE) / INCLUDE
    for name in EMPTY:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("")
    shutil.copy(wheel / "api/debug/kernel_profiler.hpp", folder)
    # The cross compiler has no <cstdint>.
    common = (wheel / "hostdev/profiler_common.h").read_text()
    (folder / "hostdev/profiler_common.h").write_text(common.replace("<cstdint>", "<stdint.h>"))
    return PLATFORM
