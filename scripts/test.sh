#!/usr/bin/env bash
# Installs missing packages, builds everything and runs the tests.
#   scripts/test.sh [--interop] [--seed N] [CTEST ARGUMENTS]
# --interop runs only the tests that check opstamp against outside programs and on other cores. It installs
# those from Debian, and under build/ from PyPI and, with micromamba, conda-forge. Without it, Debian's packages
# are all that is needed.
set -euo pipefail
cd "$(dirname "$0")/.."

# shellcheck source=scripts/test-options.sh
source scripts/test-options.sh

selection=(--exclude-regex '^Interop\.')
options=(-DOPSTAMP_TESTS=ON -DOPSTAMP_WERROR=ON)
if take_flag --interop; then
  selection=(--tests-regex 'Qemu|^Interop\.')
  options+=(-DOPSTAMP_OTHER_CORES=ON)
  scripts/install-packages.sh interop
  scripts/install-venv.sh build/interop-venv tests/interop/requirements.txt
  scripts/install-venv.sh build/python-venv tests/python/requirements.txt
  scripts/install-verilators.sh build/verilators tests/interop/verilator-versions.txt
fi

scripts/install-packages.sh build test
cmake --preset default --log-level WARNING "${options[@]}" >/dev/null
cmake --build --preset default
ctest --preset default --parallel "$(nproc)" --no-tests=error "${selection[@]}" "${arguments[@]}"
