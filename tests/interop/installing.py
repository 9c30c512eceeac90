"""What the tests of the installed tree share."""

import json
import shutil
import sys

from places import BUILD, ROOT
from profile_csv import read_log

COLLATZ_STEPS_FROM_27 = 111


def files_under(folder):
    return {path.relative_to(folder) for path in folder.rglob("*") if not path.is_dir()}


def assert_profiled_collatz(folder, cores):
    assert json.loads((folder / "findings.json").read_text())["findings"] == []
    rows = read_log(folder)
    assert [int(row["data"]) for row in rows if row["zone name"] == "steps"] == [
        COLLATZ_STEPS_FROM_27
    ] * cores
    assert sum(row["zone name"] == "step" for row in rows) == 2 * COLLATZ_STEPS_FROM_27 * cores


def write_project(folder, text):
    folder.mkdir(exist_ok=True)
    (folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.21)\nproject(user CXX)\n{text}")


def assert_stands_alone(prefix, *folders):
    for name in files_under(prefix):
        assert not (prefix / name).is_symlink(), name
        content = (prefix / name).read_bytes()
        assert [folder for folder in folders if bytes(folder) + b"/" in content] == [], name


def snapshot(run, origin):
    """Makes a git repository of the working tree."""
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in names.split("\0"):
        if (ROOT / name).is_file():
            (origin / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, origin / name, follow_symlinks=False)
    run("git", "init", "--initial-branch=main", cwd=origin)
    run("git", "add", ".", cwd=origin)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Snapshot", cwd=origin)


def reusing_launcher(log):
    """For CMAKE_CXX_COMPILER_LAUNCHER."""
    return ";".join(map(str, [sys.executable, ROOT / "tests/interop/reuse_object.py", BUILD, log]))


def pip_install(run, folder, *sources, **variables):
    """Into a new virtual environment, whose bin folder it returns."""
    run(sys.executable, "-m", "venv", folder / "venv")
    pip = folder / "venv/bin/pip"
    launcher = reusing_launcher(folder / "reused")
    run(pip, "install", "--no-compile", *sources, CMAKE_CXX_COMPILER_LAUNCHER=launcher, **variables)
    return pip.parent


def assert_queries_a_capture(run, programs):
    golden = ROOT / "tests/golden/v1/clean"
    begins = (golden / "profile_log_device.csv").read_text().count(",ZONE_START,")
    query = "SELECT count(*) AS passes FROM zones"
    assert run(programs / "python", "-m", "opstamp", "sql", golden, query, PATH="") == f"passes\n{begins}\n"


def assert_runs_a_kernel(run, programs, folder):
    kernel = ROOT / "examples/outside/kernels/collatz.cpp"
    (folder / "w.toml").write_text(
        f'device.grid = [1, 1]\n[[step]]\nop = "c"\nbrisc = "{kernel}"\nargs = [27]\n'
    )
    run(programs / "opstamp", "run", folder / "w.toml", "-o", folder / "out")
    assert_profiled_collatz(folder / "out", cores=1)
