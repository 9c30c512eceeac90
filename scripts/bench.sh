#!/usr/bin/env bash
# Prints every figure of docs/performance.md beside its baseline. Run it on a machine that is otherwise idle.
#   scripts/bench.sh [NAME...]      for only those of tests/bench/bench_NAME.py
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test interop bench
scripts/install-venv.sh build/interop-venv tests/interop/requirements.txt
scripts/install-venv.sh build/python-venv tests/python/requirements.txt
cmake --preset default --log-level WARNING -DOPSTAMP_TESTS=ON -DOPSTAMP_OTHER_CORES=ON >/dev/null
cmake --build --preset default --target opstamp benchmarks >&2
build/interop-venv/bin/python tests/bench/main.py "$@"
