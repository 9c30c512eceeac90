"""`pip install` from a checkout with every tool; and from git, with no Verilator and the oldest libraries."""

import re
import shutil

import pytest
from installing import assert_queries_a_capture, assert_runs_a_kernel, pip_install, snapshot


@pytest.fixture
def checkout(run, tmp_path):
    snapshot(run, tmp_path / "checkout")
    return tmp_path / "checkout"


def test_from_a_checkout(run, checkout, tmp_path):
    programs = pip_install(run, tmp_path, checkout)
    assert run("git", "status", "--short", cwd=checkout) == ""
    shutil.rmtree(checkout)
    assert_queries_a_capture(run, programs)
    assert_runs_a_kernel(run, programs, tmp_path)


def test_from_a_git_url_without_verilator(run, without, checkout, tmp_path):
    path, hidden = without()
    oldest = re.findall(r'"(duckdb|pyarrow)>=([\d.]+)"', (checkout / "pyproject.toml").read_text())
    pins = [f"{name}=={version}" for name, version in oldest]
    assert len(pins) == 2
    programs = pip_install(run, tmp_path, f"git+{checkout.as_uri()}", *pins, PATH=path, CMAKE_ARGS=hidden[-1])
    shutil.rmtree(checkout)
    assert_queries_a_capture(run, programs)
    assert "without the Verilator model, so it only decodes" in run(programs / "opstamp", "run", status=2)
    assert run(programs / "python", "-c", "import opstamp; print(opstamp.HAS_MODEL)") == "False\n"
