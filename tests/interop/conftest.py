"""Fixtures for the tests that check opstamp against outside programs. scripts/test.sh --interop runs them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from places import CLI, ROOT
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def opstamp():
    """Runs the CLI, checks its exit status and returns what it printed."""
    environment = {"OPSTAMP_CACHE_DIR": str(ROOT / "build/kernel-cache"), **os.environ}

    def run(*arguments, status=0):
        done = subprocess.run(
            [CLI, *map(str, arguments)], capture_output=True, text=True, env=environment, check=False
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + (done.stderr if status else "")

    return run


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Runs a program in an empty folder, with no OPSTAMP_ variable but a new kernel cache."""
    folder = tmp_path_factory.mktemp("elsewhere")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("OPSTAMP_")}
    environment["OPSTAMP_CACHE_DIR"] = str(folder / "cache")

    def run_program(*command, status=0, cwd=folder, **variables):
        done = subprocess.run(
            list(map(str, command)),
            cwd=cwd,
            env=environment | variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        assert done.returncode == status, done.stdout
        return done.stdout

    return run_program


@pytest.fixture(scope="module")
def without(tmp_path_factory):
    """Gives a PATH and CMake arguments that put Verilator, and programs with those prefixes, out of reach."""

    def hide(*prefixes):
        folder = tmp_path_factory.mktemp("path")
        programs = {
            path.name: path for place in reversed(os.get_exec_path()) for path in Path(place).glob("*")
        }
        for name, path in programs.items():
            if not name.startswith(("verilator", *prefixes)):
                (folder / name).symlink_to(path)
        ignored = ";".join([*os.get_exec_path(), "/bin", "/usr/bin", "/usr/local/bin"])
        return str(folder), [f"-DCMAKE_IGNORE_PATH={ignored}", "-DCMAKE_DISABLE_FIND_PACKAGE_verilator=ON"]

    return hide


@pytest.fixture(scope="session")
def demo(opstamp, tmp_path_factory):
    """The demo's output folder. Tests must not change it."""
    folder = tmp_path_factory.mktemp("demo")
    opstamp("run", "-o", folder)
    return folder


@pytest.fixture(scope="session")
def shared_data():
    if "OPSTAMP_TEST_DATA" not in os.environ:
        pytest.skip("OPSTAMP_TEST_DATA does not name the public test files")
    return Path(os.environ["OPSTAMP_TEST_DATA"])


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(browser):
    """Opens a file at a laptop's size. The test fails on a console error, or on any further request."""
    contexts = []
    problems = []

    def open_file(path, **options):
        contexts.append(browser.new_context(viewport={"width": 1366, "height": 768}, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: problems.append(error.stack))
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("request", lambda request: request.url != path.as_uri() and problems.append(request.url))
        page.goto(path.as_uri())
        return page

    yield open_file
    for context in contexts:
        context.close()
    assert not problems
