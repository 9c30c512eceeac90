"""How good `explain`'s predictions are, and its memory on many waits."""

import json
import statistics
import sys

from harness import OPSTAMP, ROOT, figure, remove, timed

sys.path.insert(0, str(ROOT / "tests/interop"))
from pipelines import predictions

PIPELINES = 24
KERNEL = """#include <opstamp/kernel.hpp>
void kernel_main() {
  const opstamp::CircularBuffer buffer(opstamp::risc_index() / 2);
  for (uint32_t left = opstamp::arg(0); left > 0; --left) {
    if (opstamp::risc_index() % 2 == 0) buffer.reserve_back(), buffer.push_back();
    else buffer.wait_front(), buffer.pop_front();
  }
}
"""


def errors(scratch):
    percents = {"": [], "function": [], "zone": [], "buffer": []}
    for seed in range(PIPELINES):
        for flag, predicted, measured in predictions(OPSTAMP, scratch, seed):
            percents[flag.split(":")[0]].append(100 * abs(predicted / measured - 1))
    for kind, values in percents.items():
        most = 3 if kind else 0
        figure(
            f"error of {f'a changed {kind}' if kind else 'no change'}, {len(values)} pipelines",
            f"median {statistics.median(values):.2f}%, worst {max(values):.2f}%",
            "a rerun on the RTL",
            f"at most {most}%",
            max(values) <= most,
        )


def memory(scratch):
    (scratch / "k.cpp").write_text(KERNEL)
    kernels = "".join(f"{risc} = 'k.cpp'\n" for risc in ("brisc", "ncrisc", "trisc0", "trisc1"))
    out, times = scratch / "waits", {}
    for waits in (1_000, 1_000_000, 10_000_000):
        (scratch / "w.toml").write_text(
            f"[device]\ngrid = [2, 1]\n[[step]]\nop = 'waits'\n{kernels}args = [{waits // 8}]\n"
            f"circular_buffers = {json.dumps([{}, {}])}\n"
        )
        run = timed(OPSTAMP, "run", scratch / "w.toml", "--explain", "--max-cycles", "1000000000", "-o", out)
        times[waits] = {"run": run, "explain": timed(OPSTAMP, "explain", out)}
    for name, long in times[10_000_000].items():
        short = times[1_000_000][name]
        figure(
            f"{name}, 10 million waits",
            f"{long.peak_mib:.1f} MiB, {long.wall_s:.1f} s",
            f"{short.peak_mib:.1f} MiB for 1 million",
            "flat",
            long.peak_mib <= 1.1 * short.peak_mib,
        )
    figure(
        "their capture", f"{(out / 'capture.opstamp').stat().st_size / 1e7:.0f} bytes a wait, with its signal"
    )
    remove(out)


def run(scratch):
    errors(scratch)
    memory(scratch)
