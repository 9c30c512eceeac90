#!/usr/bin/env bash
# Runs the host tests under ASan and UBSan, then each fuzzer for a short, seeded while.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test check
cmake --preset sanitize --log-level WARNING >/dev/null
cmake --build --preset sanitize
ctest --preset sanitize --parallel "$(nproc)" --no-tests=error "$@"
