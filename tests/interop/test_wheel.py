"""The wheel of scripts/build-wheel.sh. It is left in build/python-venv, for tests/python."""

import re
from pathlib import Path

import pytest
from installing import (
    BUILD,
    ROOT,
    assert_queries_a_capture,
    assert_runs_a_kernel,
    assert_stands_alone,
    pip_install,
    reusing_launcher,
)

# What the manylinux standard takes every system to have.
EVERYWHERE = re.compile(r"lib(c|m|z|stdc\+\+|gcc_s|pthread|dl|rt|atomic)\.so")


@pytest.fixture(scope="module")
def wheel(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    launcher = reusing_launcher(BUILD / "wheel-reused")
    printed = run(ROOT / "scripts/build-wheel.sh", folder, CMAKE_CXX_COMPILER_LAUNCHER=launcher)
    return Path(printed.splitlines()[-1])


@pytest.fixture(scope="module")
def programs(run, wheel, tmp_path_factory):
    return pip_install(run, tmp_path_factory.mktemp("a user's folder"), wheel)


@pytest.fixture(scope="module")
def package(programs):
    (folder,) = programs.parent.glob("lib/*/site-packages/opstamp")
    return folder


def test_it_queries_and_runs(run, programs, tmp_path):
    assert_queries_a_capture(run, programs)
    assert_runs_a_kernel(run, programs, tmp_path)


def test_it_carries_its_libraries(run, wheel, package):
    assert "manylinux" in wheel.name
    assert_stands_alone(package, ROOT)
    for binary in package / "bin/opstamp", package / "lib/libopstamp_link.so", *package.glob("_core*.so"):
        needed = re.findall(r"(\S+) => (.*?)(?: \(0x|$)", run("ldd", binary), re.MULTILINE)
        assert any("opstamp.libs" in path for _, path in needed)
        assert [
            name for name, path in needed if "opstamp.libs" not in path and not EVERYWHERE.match(name)
        ] == []


def test_it_has_the_profiler_and_its_types(run, programs, package):
    folder = Path(run(programs / "opstamp", "firmware-dir").strip())
    assert (folder / "opstamp.c").read_text() == (ROOT / "firmware/profiler/opstamp.c").read_text()
    assert (folder / "opstamp/profiler.h").exists()
    assert (package / "py.typed").exists() and (package / "_core.pyi").exists()


def test_run_names_the_compiler_that_it_lacks(run, programs, tmp_path):
    arguments = ["run", ROOT / "examples/pipeline/slow.toml", "-o", tmp_path]
    assert "riscv64-unknown-elf-g++" in run(programs / "opstamp", *arguments, PATH="", status=2)


def test_it_replaces_an_earlier_one(run, wheel):
    programs = BUILD / "python-venv/bin"
    run(programs / "pip", "install", "--no-deps", "--force-reinstall", wheel)
    assert_queries_a_capture(run, programs)
