#!/usr/bin/env bash
# Installs missing packages and builds build/bin/opstamp and the testbench link. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
cmake --preset default --log-level WARNING "$@" >/dev/null
cmake --build --preset default --target opstamp opstamp_link
