"""Seeded random pipelines for the tile, and what `explain` predicts of them beside real reruns."""

import json
import random
import subprocess
from dataclasses import dataclass, replace

# Each core has a chain of RISCs, joined by circular buffers. Its first reads DRAM or takes a page from
# the core before, and its last sends the page on. Each RISC's passes, and their spread, are arguments.
KERNEL = """#include <opstamp/kernel.hpp>
using namespace opstamp;
uint32_t inbox[64];
template <int kStage> __attribute__((noinline)) void stage(uint32_t passes) {
  OPSTAMP_ZONE("stage");
  for (uint32_t i = 0; i < passes; ++i) asm volatile("nop; nop; nop; nop; nop; nop; nop; nop");
}
void kernel_main() {
  const uint32_t risc = risc_index(), last = arg(1) - 1, x = core_x(), y = core_y();
  const uint32_t cores = arg(2), width = arg(3);
  const uint32_t core = y * width + x, passes = arg(4 + 2 * risc), spread = arg(5 + 2 * risc);
  for (uint32_t page = 0, state = core * 5 + risc; page < arg(0); ++page) {
    if (risc > 0) CircularBuffer(risc - 1).wait_front();
    if (risc < last) CircularBuffer(risc).reserve_back();
    if (risc == 0 && core == 0) read_page(Tensor(0), page, CircularBuffer(0).back()), read_barrier();
    if (risc == 0 && core > 0) {
      semaphore_add(1, (core - 1) % width, (core - 1) / width);
      semaphore_wait(0, page + 1);
    }
    state = state * 1664525 + 1013904223;
    const uint32_t count = passes * (1 + ((state >> 20) & 3) * spread);
    (risc == 0 ? stage<0> : risc == 1 ? stage<1> : risc == 2 ? stage<2> : risc == 3 ? stage<3> : stage<4>)(
        count);
    if (risc == last && core + 1 < cores) {
      const uint32_t to_x = (core + 1) % width, to_y = (core + 1) / width;
      semaphore_wait(1, page + 1);
      async_write(CircularBuffer(risc - 1).front(), on_core(to_x, to_y, inbox), sizeof inbox);
      semaphore_add(0, to_x, to_y);
      write_barrier();
    }
    if (risc < last) CircularBuffer(risc).push_back();
    if (risc > 0) CircularBuffer(risc - 1).pop_front();
  }
}
"""
RISCS = ["brisc", "ncrisc", "trisc0", "trisc1", "trisc2"]


@dataclass(frozen=True)
class Pipeline:
    grid: tuple
    pages: int
    depths: tuple
    passes: tuple  # for each RISC
    spreads: tuple

    @staticmethod
    def drawn(seed, grid=None):
        draw = random.Random(seed)
        riscs = draw.randint(2, 5)
        return Pipeline(
            grid or draw.choice([(1, 1), (2, 1), (3, 1), (2, 2)]),
            draw.randint(12, 24),
            tuple(draw.choice([1, 1, 2, 3]) for _ in range(riscs - 1)),
            tuple(4 * draw.randint(5, 25) for _ in range(riscs)),
            tuple(draw.choice([0, 1]) for _ in range(riscs)),
        )

    def changes(self, seed):
        """Each as a flag, and as the pipeline that it describes."""
        draw = random.Random(seed)
        stage = max(range(len(self.passes)), key=lambda i: self.passes[i] * (2 + 3 * self.spreads[i]))
        buffer = draw.randrange(len(self.depths))
        depth = draw.choice([d for d in (1, 2, 4, 8) if d != self.depths[buffer]])
        factor = draw.choice([0.25, 0.5, 2])
        passes = tuple(int(count * factor) if i == stage else count for i, count in enumerate(self.passes))
        depths = tuple(depth if i == buffer else old for i, old in enumerate(self.depths))
        return {
            f"function:stage<{stage}>={factor}": replace(self, passes=passes),
            "zone:stage=0.5": replace(self, passes=tuple(count // 2 for count in self.passes)),
            f"buffer:{buffer}={depth}": replace(self, depths=depths),
        }

    def step(self):
        args = [self.pages, len(self.passes), self.grid[0] * self.grid[1], self.grid[0]]
        args += [number for pair in zip(self.passes, self.spreads, strict=True) for number in pair]
        buffers = ", ".join(f"{{pages = {depth}, page_bytes = 256}}" for depth in self.depths)
        kernels = "".join(f"{risc} = 'pipeline.cpp'\n" for risc in RISCS[: len(self.passes)])
        return (
            f"[[step]]\nop = 'pipeline'\n{kernels}args = {args}\ntensors = ['x']\nsemaphores = 2\n"
            f"circular_buffers = [{buffers}]\n"
        )


def record(cli, folder, pipelines):
    """Records them as the ops of one run, in folder/out."""
    (folder / "pipeline.cpp").write_text(KERNEL)
    head = f"[device]\ngrid = {list(pipelines[0].grid)}\n[tensor.x]\nshape = [64, 64]\nlayout = 'row_major'\n"
    (folder / "w.toml").write_text(head + "".join(pipeline.step() for pipeline in pipelines))
    subprocess.run(
        [cli, "run", folder / "w.toml", "--explain", "-o", folder / "out"], check=True, capture_output=True
    )
    return folder / "out"


def explained(cli, out, *flags):
    return json.loads(subprocess.check_output([cli, "explain", out, "--json", *flags]))["ops"]


def predictions(cli, folder, seed):
    """For no change and then each change: its flag, the predicted cycles, and those of a rerun."""
    base = Pipeline.drawn(seed)
    changes = base.changes(seed)
    out = record(cli, folder, [base, *changes.values()])
    first, *reruns = explained(cli, out)
    yield "", first["predicted_cycles"], first["cycles"]
    for flag, rerun in zip(changes, reruns, strict=True):
        (predicted,) = explained(cli, out, "--op", "1", "--what-if", flag)
        yield flag, predicted["predicted_cycles"], rerun["cycles"]
