"""What the benchmarks share: running programs, interleaved medians, and the printing of figures."""

import resource
import shutil
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass, fields
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BIN = ROOT / "build/bin"
VENV = ROOT / "build/interop-venv/bin"
OPSTAMP = BIN / "opstamp"


@dataclass
class Usage:
    wall_s: float
    cpu_s: float
    peak_mib: float


def output_of(*command, stdin=None):
    """What it printed. Any failure ends the benchmark."""
    done = subprocess.run([*map(str, command)], stdin=stdin, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{command} ended with status {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout


def timed(*command, stdin=None):
    """One run. GNU time gives the memory, since a child of this process would start from this one's peak."""
    with tempfile.NamedTemporaryFile("r") as peak:
        start = time.perf_counter()
        cpu_before = children_cpu_s()
        output_of("/usr/bin/time", "-f", "%M", "-o", peak.name, *command, stdin=stdin)
        return Usage(time.perf_counter() - start, children_cpu_s() - cpu_before, int(peak.read()) / 1024)


def children_cpu_s():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def interleaved(*commands, rounds=5, before_each=lambda: None):
    """Runs the commands by turns, and gives the median Usage of each."""
    runs = [[] for _ in commands]
    for _ in range(rounds):
        for own, command in zip(runs, commands, strict=True):
            before_each()
            own.append(timed(*command))
    return [
        Usage(*(statistics.median(getattr(run, field.name) for run in own) for field in fields(Usage)))
        for own in runs
    ]


def remove(*paths):
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def figure(what, ours, baseline="", target="", is_met=None):
    verdict = "" if is_met is None else f"; target {target}: {'met' if is_met else 'MISSED'}"
    print(f"  {what}: {ours}{f' (against {baseline})' if baseline else ''}{verdict}", flush=True)
