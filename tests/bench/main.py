"""Runs each bench_NAME.py here, or those named. Each has a title as its docstring, and run(folder)."""

import importlib
import os
import sys
import tempfile
from pathlib import Path

from harness import ROOT

known = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))
if unknown := set(sys.argv[1:]) - set(known):
    sys.exit(f"there is no benchmark {', '.join(sorted(unknown))}; there are {', '.join(known)}")
os.environ.setdefault("OPSTAMP_CACHE_DIR", str(ROOT / "build/kernel-cache"))
for name in sys.argv[1:] or known:
    module = importlib.import_module(f"bench_{name}")
    print(f"{name}: {module.__doc__.splitlines()[0]}", flush=True)
    with tempfile.TemporaryDirectory(dir=ROOT / "build") as scratch:
        module.run(Path(scratch))
