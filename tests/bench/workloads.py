"""Workloads that are little but markers."""

ALL_RISCS = ("brisc", "ncrisc", "trisc0", "trisc1", "trisc2")
KERNELS = {
    # Two zones inside a third, again and again.
    "loop": """
        for (uint32_t i = 0; i < opstamp::arg(0) / 6; ++i) {
          OPSTAMP_ZONE("tile");
          { OPSTAMP_ZONE("read"); }
          { OPSTAMP_ZONE("compute"); }
        }""",
    # At each step a coin says whether a zone begins or ends, to a depth of 12.
    "random": """
        uint32_t left = opstamp::arg(0) / 2, state = 1;
        const auto descend = [&](auto& self, uint32_t depth) -> void {
          while (left > 0 && depth < 12) {
            state ^= state << 13, state ^= state >> 17, state ^= state << 5;
            if (depth > 0 && (state & 256) != 0) return;
            --left;
            if (depth % 2 == 0) { OPSTAMP_ZONE("even"); self(self, depth + 1); }
            else { OPSTAMP_ZONE("odd"); self(self, depth + 1); }
          }
        };
        descend(descend, 0);""",
}


def write_workload(folder, shape, markers, riscs=("brisc",), buffer_bytes=65536, launches=1, grid=(1, 1)):
    """`markers` is for each RISC and launch."""
    kernel = f"#include <opstamp/kernel.hpp>\nvoid kernel_main() {{{KERNELS[shape]}\n}}\n"
    (folder / f"{shape}.cpp").write_text(kernel)
    path = folder / "workload.toml"
    path.write_text(
        f"device.grid = {list(grid)}\nprofiler.buffer_bytes = {buffer_bytes}\n"
        f'[[step]]\nop = "{shape}"\nargs = [{markers}]\nrepeat = {launches}\n'
        + "".join(f'{risc} = "{shape}.cpp"\n' for risc in riscs)
    )
    return path
