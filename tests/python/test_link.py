"""The testbench link from Python, and the example for cocotb."""

import os
import subprocess
import sys

import opstamp
import pytest


def test_the_cocotb_example_gives_a_checked_profile(pytestconfig, tmp_path):
    environment = {name: value for name, value in os.environ.items() if name != "PYTEST_CURRENT_TEST"}
    command = [sys.executable, pytestconfig.rootpath / "examples/cocotb/run.py", tmp_path]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    profile = opstamp.load(tmp_path / "link.opstamp")
    assert profile.verdict.ok and profile.verdict.ids_checked
    query = """SELECT ops.name, count(*) FROM zones JOIN ops USING (op)
               WHERE zones.name = 'square' GROUP BY op, ops.name ORDER BY op"""
    assert profile.sql(query).fetchall() == [("squares", 5), ("squares", 50), ("squares", 10)]


@pytest.fixture
def elf(golden):
    return golden / "v3/dump/firmware.elf"


def test_the_links_errors_are_raised(tmp_path, elf):
    with pytest.raises(opstamp.Error, match="firmware.elf"):
        opstamp.Link(elf / "link.opstamp")
    with pytest.raises(opstamp.Error, match="pol_cycles"):
        opstamp.Link(tmp_path / "link.opstamp", pol_cycles=5)
    link = opstamp.Link(tmp_path / "link.opstamp")
    with pytest.raises(opstamp.Error, match="an op id must be from 0 to 4,294,967,295"):
        link.expect(1 << 32)
    with pytest.raises(opstamp.Error, match="a cycle must be"):
        link.retire(0, 0, -1)
    link.close()
    with pytest.raises(opstamp.Error, match="closed"):
        link.tick(1)


@pytest.mark.parametrize(
    "read, error, text",
    [
        (lambda address, count: 1 // 0, ZeroDivisionError, "zero"),
        (lambda address, count: b"", opstamp.Error, "gave 0 bytes"),
    ],
)
def test_a_fault_in_a_callback_comes_out_of_the_call(tmp_path, elf, read, error, text):
    with pytest.raises(error, match=text), opstamp.Link(tmp_path / "link.opstamp") as link:
        link.add_hart(0, elf, read, lambda address, data: None)
        link.tick(1 << 20)
