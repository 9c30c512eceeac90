#!/usr/bin/env bash
# Installs missing packages, builds everything and runs the tests.
#   scripts/test.sh [--interop] [CTEST ARGUMENTS]
# --interop runs only the tests that check opstamp against outside programs. It installs tt-perf-report
# from PyPI, under build/. Without it, Debian's packages are all that is needed.
set -euo pipefail
cd "$(dirname "$0")/.."

install_from_pypi() {
  local venv=build/interop-venv wanted=tests/interop/requirements.txt
  # The copy is made last, so an install that was cut short is done again.
  cmp -s "$wanted" "$venv/requirements.txt" && return
  scripts/install-packages.sh interop
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$wanted"
  cp "$wanted" "$venv/requirements.txt"
}

selection=(--exclude-regex '^TtPerfReport\.')
if [[ ${1:-} == --interop ]]; then
  selection=(--tests-regex 'Qemu|^TtPerfReport\.')
  shift
  install_from_pypi
fi

scripts/install-packages.sh build test
cmake --preset default --log-level WARNING -DOPSTAMP_TESTS=ON -DOPSTAMP_WERROR=ON >/dev/null
cmake --build --preset default
ctest --preset default --parallel "$(nproc)" --no-tests=error "${selection[@]}" "$@"
