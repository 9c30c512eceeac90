"""Runs clang-tidy over sources, and remembers which were clean. Usage: tidy.py BUILD_FOLDER FILE...

Matching the library headers costs more than matching a source, so most checks run once over all of a
folder's sources. That can only pass them: after a finding or a clash of names, each is checked by itself.
Each source is also compiled alone, with the checks that look only at the main file.
"""

import hashlib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

ROOT = Path.cwd()
CONFIG = ROOT / ".clang-tidy"
# Unlike Debian's default version, it does not search the system's headers, which is most of that one's time.
TIDY = Path(shutil.which("clang-tidy-22") or sys.exit("clang-tidy-22 is not installed")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opstamp/clang-tidy"

MAIN_FILE_CHECKS = ("clang-analyzer-", "readability-duplicate-include", "bugprone-suspicious-include")
# Also for the main file only, but it walks every header, so it runs only where it could find something.
UNUSED_USING = "misc-unused-using-decls"
USING_DECLARATION = re.compile(r"\busing\s+(?!namespace\b)[^=;]*::")
ENTRY_POINT = re.compile(r"\bint (main|LLVMFuzzerTestOneInput)\(")

# Device code is built by the cross compiler, and has no entry in the compile database.
DEVICE_CODE = re.compile(r"(.*/)?firmware/|.*/kernels/|examples/qemu/")
QEMU_PORT = re.compile(r"firmware/profiler/(?!(profiler|gap|turn|unit)\.c)|tests/interop/")

# A source takes the first of these that it includes all of, so none hides a header that it lacks.
PRECOMPILED = (
    "gmock/gmock.h filesystem",
    "gtest/gtest.h",
    "nlohmann/json.hpp",
    "fmt/format.h filesystem optional vector",
    "fmt/format.h vector",
    "algorithm filesystem functional map memory optional span vector",
    "filesystem optional vector",
    "algorithm optional string vector",
    "functional memory optional vector",
    "optional string vector",
)
PRECOMPILED_STANDARD = "-std=c++20"
MIN_USERS_TO_PRECOMPILE = 3


@dataclass(eq=False)
class Source:
    path: Path
    flags: tuple[str, ...]
    reads: list[str] = field(default_factory=list)  # itself and all that it includes; empty if unknown
    precompiled: Path | None = None


def run(*command: str | Path) -> subprocess.CompletedProcess[str]:
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)


def read_database(build: Path) -> dict[Path, tuple[str, ...]]:
    database = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        database[Path(entry["file"]).resolve()] = tuple(words[1 : words.index("-o")])
    return database


def flags_for(path: Path, database: dict[Path, tuple[str, ...]]) -> tuple[str, ...]:
    name = os.path.relpath(path, ROOT)
    if DEVICE_CODE.match(name):
        port = "examples/qemu" if QEMU_PORT.match(name) else "firmware/ports/tile"
        if name in ("firmware/profiler/unit.c", "examples/cocotb/firmware/main.c"):
            port = "examples/picorv32_pair/firmware"
        if path.with_name("opstamp_port.h").exists():
            port = str(path.parent)
        includes = [f"-I{ROOT / f}" for f in ("shared", "firmware/profiler", "firmware/runtime", port)]
        if path.name == "unit.c":
            includes.append("-DOPSTAMP_STAMP_UNIT")
        standard = [] if path.suffix == ".c" else ["-std=gnu++20"]
        return ("--target=riscv32", "-march=rv32im", "-ffreestanding", *includes, *standard)
    if name.endswith("_dpi.c"):  # The user's simulator compiles it.
        verilator = run("verilator", "--getenv", "VERILATOR_ROOT").stdout.strip()
        return (f"-I{ROOT}/host/include", "-isystem", f"{verilator}/include/vltstd")
    if path in database:
        return database[path]
    # A file that this configuration leaves out takes the longest flags among its nearest files.
    alike = (other for other in database if other.suffix == path.suffix)
    return database[max(alike, key=lambda o: (len(os.path.commonpath([path, o])), len(database[o])))]


def scan_includes(sources: list[Source], scratch: Path) -> None:
    entries = [
        {
            "directory": str(ROOT),
            "file": str(source.path),
            "arguments": [str(TIDY.with_name("clang")), *source.flags, "-D__clang_analyzer__"]
            + ["-o", f"{number}.o", "-c", str(source.path)],
        }
        for number, source in enumerate(sources)
    ]
    (scratch / "scan.json").write_text(json.dumps(entries))
    # A source that cannot be scanned gets no rule here. clang-tidy then says what is wrong with it.
    rules = run(TIDY.with_name("clang-scan-deps"), f"--compilation-database={scratch}/scan.json").stdout
    for number, names in re.findall(r"^(\d+)\.o:(.*)", rules.replace("\\\n", " "), re.MULTILINE):
        sources[int(number)].reads = [n.replace("\\ ", " ") for n in re.findall(r"(?:\\ |\S)+", names)]


@cache
def digest(name: str | Path) -> str:
    return hashlib.sha256(Path(name).read_bytes()).hexdigest()


@cache
def tool_identity() -> str:
    return " ".join(digest(name) for name in (TIDY, CONFIG, __file__))


def clean_mark(source: Source) -> Path:
    """The file that says that the source was clean. Every checkout of the same content has the same one."""
    lines = [tool_identity(), *source.flags, *(f"{name} {digest(name)}" for name in source.reads)]
    return CACHE / hashlib.sha256("\n".join(lines).replace(str(ROOT), "").encode()).hexdigest()


def is_known_clean(source: Source) -> bool:
    return bool(source.reads) and clean_mark(source).exists()


def remember_clean(source: Source) -> None:
    # A file that was edited during the run may not be the one that was checked.
    ours = [name for name in source.reads if name.startswith(str(ROOT))]
    if source.reads and all(digest.__wrapped__(name) == digest(name) for name in ours):
        CACHE.mkdir(parents=True, exist_ok=True)
        clean_mark(source).touch()


def group_by_folder(sources: list[Source]) -> list[list[Source]]:
    """The largest come first, so that no core is left with a long one at the end."""
    groups = defaultdict(list)
    for source in sources:
        joins = PRECOMPILED_STANDARD in source.flags and not ENTRY_POINT.search(source.path.read_text())
        groups[source.path.parent if joins else source.path, source.flags].append(source)
    return sorted(groups.values(), key=lambda group: -sum(source.path.stat().st_size for source in group))


def precompile(sources: list[Source], scratch: Path) -> None:
    users = defaultdict(list)
    for source in sources:
        for headers in PRECOMPILED:
            if all(any(name.endswith(f"/{h}") for name in source.reads) for h in headers.split()):
                users[headers].append(source)
                break
    for number, (headers, takers) in enumerate(users.items()):
        if len(takers) < MIN_USERS_TO_PRECOMPILE:
            continue
        header, output = scratch / f"{number}.hpp", scratch / f"{number}.pch"
        header.write_text("".join(f"#include <{name}>\n" for name in headers.split()))
        options = [PRECOMPILED_STANDARD, "-fpch-instantiate-templates", "-D__clang_analyzer__"]
        if run(TIDY.with_name("clang++"), *options, header, "-o", output).returncode == 0:
            for source in takers:
                source.precompiled = output


def tidy(path: Path, flags: tuple[str, ...], without: list[str]) -> str:
    """Gives the findings, or nothing if there are none."""
    checks = ",".join(f"-{check}" for check in without)
    done = run(TIDY, "--quiet", f"--config-file={CONFIG}", f"--checks={checks}", path, "--", *flags)
    return f"{done.stdout}{done.stderr}{path} is not clean.\n" if done.returncode else ""


def check_group(group: list[Source], checks: list[str], scratch: Path) -> str:
    for_main_file = [check for check in checks if check.startswith(MAIN_FILE_CHECKS)]
    for_group = [check for check in checks if check not in (*for_main_file, UNUSED_USING)]

    def passes_together() -> bool:
        joined = Path(tempfile.mkdtemp(dir=scratch)) / "joined.cpp"
        joined.write_text("".join(f'#include "{source.path}"\n' for source in group))
        return not tidy(joined, group[0].flags, [*for_main_file, UNUSED_USING])

    def passes_alone(source: Source) -> bool:
        unneeded = [] if USING_DECLARATION.search(source.path.read_text()) else [UNUSED_USING]
        precompiled = ("-include-pch", str(source.precompiled)) if source.precompiled else ()
        return not tidy(source.path, source.flags + precompiled, for_group + unneeded)

    passed_together = len(group) > 1 and passes_together()
    if len(group) > 1 and not passed_together:
        print(f"clang-tidy: taking {group[0].path.parent} one file at a time", flush=True)
    report = ""
    for source in group:
        findings = "" if passed_together and passes_alone(source) else tidy(source.path, source.flags, [])
        if not findings:
            remember_clean(source)
        report += findings
    return report


def main(build: str, *names: str) -> int:
    database = read_database(Path(build))
    paths = [Path(name).resolve() for name in names]
    if missing := [str(path) for path in paths if not path.is_file()]:
        sys.exit(f"no such file: {', '.join(missing)}")
    sources = [Source(path, flags_for(path, database)) for path in paths]
    checks = run(TIDY, f"--config-file={CONFIG}", "--list-checks").stdout.split()[2:]
    failed = False
    with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        scratch = Path(folder)
        scan_includes(sources, scratch)
        stale = [source for source in sources if not is_known_clean(source)]
        print(f"clang-tidy: {len(stale)} to check, {len(sources) - len(stale)} known to be clean", flush=True)
        groups = group_by_folder(stale)
        precompile([source for group in groups if len(group) > 1 for source in group], scratch)
        for report in pool.map(lambda group: check_group(group, checks, scratch), groups):
            print(report, end="", flush=True)
            failed = failed or bool(report)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 1 else __doc__)
