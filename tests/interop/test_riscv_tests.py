"""The public riscv-tests for RV32IM, from the PicoRV32 package, on our own core."""

import subprocess

import pytest
from places import CLI

SUITE = CLI.parents[1] / "cores/pythondata_cpu_picorv32/verilog/tests"
TESTS = sorted(path.stem for path in SUITE.glob("*.S"))

# Each test includes this to learn how to start and end. The package's own prints to a console.
ENVIRONMENT = """
#define TESTNUM x28
#define RVTEST_RV32U
#define RVTEST_CODE_BEGIN .text; .globl _start; _start:
#define RVTEST_CODE_END .data; .balign 8; .globl tohost; tohost: .word 0, 0
#define RVTEST_DATA_BEGIN .balign 4;
#define RVTEST_DATA_END
#define RVTEST_PASS li a0, 1; sw a0, tohost, a1; j .;
#define RVTEST_FAIL beqz TESTNUM, .; slli a0, TESTNUM, 1; ori a0, a0, 1; sw a0, tohost, a1; j .;
"""


def assemble(source, folder):
    (folder / "riscv_test.h").write_text(ENVIRONMENT)
    (folder / "test.S").write_text(source)
    flags = ["-march=rv32im", "-mabi=ilp32", "-mno-relax", "-nostdlib", f"-I{SUITE}"]
    subprocess.run(["riscv64-unknown-elf-gcc", *flags, "test.S", "-o", "test.elf"], cwd=folder, check=True)
    return folder / "test.elf"


def test_the_whole_suite_is_there():
    assert len(TESTS) == 45, f"{SUITE} comes with -DOPSTAMP_OTHER_CORES=ON"


@pytest.mark.parametrize("name", TESTS)
def test_passes(opstamp, tmp_path, name):
    assert opstamp("exec", assemble((SUITE / f"{name}.S").read_text(), tmp_path)).startswith("PASS")


def test_a_wrong_result_fails_with_the_number_of_its_case(opstamp, tmp_path):
    # Case 2 has 0 and 0, whose sum and difference agree.
    source = (SUITE / "add.S").read_text().replace(" add,", " sub,")
    assert "(test 3)" in opstamp("exec", assemble(source, tmp_path), status=1)
