"""Where the checkout, the command under test and its build are."""

import os
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CLI = Path(os.environ.get("OPSTAMP_CLI", ROOT / "build/bin/opstamp"))
BUILD = CLI.parents[1]
