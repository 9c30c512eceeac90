"""Fixtures for the tests of the installed package. scripts/test.sh --interop installs it, and runs them."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
sys.path.append(str(ROOT / "tests/interop"))


@pytest.fixture(scope="session")
def cli():
    """Runs the package's command, and checks its exit status."""
    environment = {"OPSTAMP_CACHE_DIR": str(ROOT / "build/kernel-cache"), **os.environ}

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "opstamp", *map(str, arguments)]
        done = subprocess.run(
            command, capture_output=True, text=True, env=environment, check=False, **options
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def golden():
    return ROOT / "tests/golden"


@pytest.fixture(scope="session")
def out(cli, tmp_path_factory):
    """The output folder of workload/questions.toml, which has rows in nearly every table."""
    folder = tmp_path_factory.mktemp("out")
    cli("run", Path(__file__).with_name("workload") / "questions.toml", "--explain", "-o", folder)
    return folder


@pytest.fixture(scope="session")
def profile(out):
    import opstamp

    return opstamp.load(out)


@pytest.fixture(scope="session")
def shared_data():
    if "OPSTAMP_TEST_DATA" not in os.environ:
        pytest.skip("OPSTAMP_TEST_DATA does not name the public test files")
    return Path(os.environ["OPSTAMP_TEST_DATA"])
