#!/usr/bin/env bash
# Runs the host tests under ASan and UBSan, then each fuzzer for a short, seeded while.
#   scripts/sanitize.sh [--build-only] [--seed N] [CTEST ARGUMENTS]
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=scripts/test-options.sh
source scripts/test-options.sh

scripts/install-packages.sh build test check
cmake --preset sanitize --log-level WARNING >/dev/null
cmake --build --preset sanitize
if take_flag --build-only; then exit; fi
ctest --preset sanitize --parallel "$(nproc)" --no-tests=error "${arguments[@]}"
