"""Builds the firmware, runs testbench.py under Icarus Verilog, and leaves link.opstamp in FOLDER.

pip install -r requirements.txt && python run.py FOLDER
"""

import subprocess
import sys
from pathlib import Path

import opstamp
import pythondata_cpu_picorv32
from cocotb_tools.runner import get_results, get_runner

HERE = Path(__file__).resolve().parent
PORT = HERE.parent / "picorv32_pair/firmware"


def main(folder: Path) -> int:
    folder.mkdir(parents=True, exist_ok=True)
    flags = [
        "-march=rv32im",
        "-mabi=ilp32",
        "-O2",
        "-g",
        "-ffreestanding",
        "-nostdlib",
        "-Wl,--no-warn-rwx-segments",
    ]
    flags += [f"-I{PORT}", f"-I{opstamp.FIRMWARE_DIR}", f"-T{PORT}/link.ld"]
    sources = [PORT / "start.S", HERE / "firmware/main.c", opstamp.FIRMWARE_DIR / "opstamp.c"]
    subprocess.run(
        ["riscv64-unknown-elf-gcc", *flags, *sources, "-o", "firmware.elf"], cwd=folder, check=True
    )
    subprocess.run(
        ["riscv64-unknown-elf-objcopy", "-Obinary", "firmware.elf", "firmware.bin"], cwd=folder, check=True
    )

    runner = get_runner("icarus")
    core = pythondata_cpu_picorv32.data_file("picorv32.v")
    runner.build(sources=[HERE / "soc.v", core], hdl_toplevel="soc", build_dir=folder, always=True)
    _, failures = get_results(runner.test("testbench", "soc", build_dir=folder, test_dir=folder))
    print(opstamp.load(folder / "link.opstamp").verdict.text, end="")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
