"""Fixtures that build firmware with firmware/profiler, run it under QEMU, and decode its dump."""

import csv
import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from places import CLI, ROOT
from profile_csv import read_log, read_ops

EXAMPLE = ROOT / "examples/qemu"
PROGRAMS = Path(__file__).with_name("firmware")
PORT = PROGRAMS / "port"
ARCHES = {"rv32im": "ilp32", "rv32imac": "ilp32", "rv32ec": "ilp32e", "rv64im": "lp64", "rv64imac": "lp64"}
CURSORS = {"memory": [], "tp": ["-DOPSTAMP_PORT_CURSOR_IN_TP"]}
COMPILERS = {
    "gcc": lambda _: ["riscv64-unknown-elf-gcc"],
    # LLD 14 cannot relax, and Clang 14 links with -flto only if the target names a system.
    "clang": lambda arch: [
        "clang",
        f"--target=riscv{arch[2:4]}-linux",
        "-static",
        "-fno-pic",
        "-mno-relax",
        "-fuse-ld=lld",
    ],
}


@pytest.fixture(scope="session")
def profiler(tmp_path_factory):
    """The folder alone, as a user would take it."""
    return shutil.copytree(ROOT / "firmware/profiler", tmp_path_factory.mktemp("user") / "a (copy), of it")


@pytest.fixture
def build(profiler, tmp_path):
    def run(
        program,
        *flags,
        arch="rv32imac",
        language="c",
        name="firmware.elf",
        port=EXAMPLE,
        script=EXAMPLE / "link.ld",
        compiler="gcc",
    ):
        sources = [PROGRAMS / program, *([PROGRAMS / "other_file.c"] if program == "markers.c" else [])]
        subprocess.run(
            COMPILERS[compiler](arch)
            + [f"-march={arch}", f"-mabi={ARCHES[arch]}", "-mcmodel=medany", "-O2"]
            + ["-ffreestanding", "-nostdlib", "-Wall", "-Wextra", "-Werror", "-Wl,--fatal-warnings", *flags]
            + (["-fno-exceptions"] if language == "c++" else [])
            + [f"-I{port}", f"-I{profiler}", "-T", script, EXAMPLE / "start.S"]
            + [profiler / "opstamp.c", "-x", language, *sources, "-o", tmp_path / name],
            check=True,
        )
        return tmp_path / name

    return run


def dump(elf, shift=0, mib=1):
    """An instruction takes 2^shift ns."""
    path = elf.with_suffix(".bin")
    command = [EXAMPLE / "dump.sh", elf, path, "-icount", f"shift={shift},sleep=off", "-smp", "1"]
    subprocess.run(command, check=True, env={**os.environ, "DUMP_MIB": str(mib)})
    return path


def drained(elf, memory):
    """Writes what firmware that was built with -DDRAIN sent, and gives the file."""
    image = memory.read_bytes()
    count = int.from_bytes(image[offset_of(elf, "wire_bytes") :][:4], "little")
    path = elf.with_suffix(".stream")
    path.write_bytes(image[offset_of(elf, "wire") :][:count])
    return path


class Decoded:
    def __init__(self, folder, text=""):
        self.folder = folder
        self.text = text
        self.verdict = json.loads((folder / "findings.json").read_text())
        self.kinds = Counter(finding["kind"] for finding in self.verdict["findings"])
        self.messages = "\n".join(finding["message"] for finding in self.verdict["findings"])
        self.ops = read_ops(folder)
        self.rows = read_log(folder)

    def table(self, name):
        tables = self.folder.with_name("tables")
        command = [CLI, "export", self.folder, "--format", "tables", "-o", tables]
        assert subprocess.run(command, capture_output=True, check=False).returncode in (0, 1)
        return list(csv.DictReader((tables / f"{name}.csv").read_text().splitlines()))

    def zones(self, name):
        return [zone for zone in self.table("zones") if zone["name"] == name]

    def values(self, name):
        return [int(row["data"]) for row in self.rows if row["zone name"] == name]


@pytest.fixture
def decode(opstamp, tmp_path):
    def run(path, elf, *flags, status=0):
        """`path` may be a list of them."""
        paths = path if isinstance(path, list) else [path]
        text = opstamp("decode", *paths, "--elf", elf, "-o", tmp_path / "out", *flags, status=status)
        return Decoded(tmp_path / "out", text)

    return run


def instructions_in(elf, function):
    """Up to its first return; the paths that the compiler set aside as unlikely come after that."""
    listing = subprocess.check_output(
        ["riscv64-unknown-elf-objdump", f"--disassemble={function}", elf], text=True
    )
    first_path = re.match(r".*?\t(ret|jr\tt0)\n", listing, re.S)[0]
    return {int(address, 16) for address in re.findall(r"^ *([0-9a-f]+):\t", first_path, re.M)}


def offset_of(elf, symbol):
    """In a dump."""
    symbols = subprocess.check_output(["riscv64-unknown-elf-nm", elf], text=True)
    return int(re.search(rf"(\w+) \w {symbol}\n", symbols)[1], 16) - 0x80000000
