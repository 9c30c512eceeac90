#!/usr/bin/env bash
# Runs clang-format, shellcheck, tsc, ESLint, Ruff, mypy, Verilator's lint and clang-tidy.
# With file names, clang-tidy takes only those.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test check
sources() { git ls-files --cached --others --exclude-standard -- "$@" ':!tests/golden/*/released/*'; }

sources '*.c' '*.h' '*.cpp' '*.hpp' | xargs clang-format --dry-run --Werror
sources '*.sh' .ci/run | xargs shellcheck --external-sources
tsc --project web
NODE_PATH=/usr/share/nodejs eslint --max-warnings 0 web # a Node that is not Debian's does not look there
scripts/install-venv.sh build-lint/venv scripts/lint-requirements.txt
build-lint/venv/bin/ruff check --quiet .
build-lint/venv/bin/ruff format --quiet --diff tests scripts python examples
build-lint/venv/bin/mypy --strict --no-error-summary --cache-dir build-lint/mypy scripts python/opstamp examples/cocotb

cmake --preset lint --log-level WARNING -DOPSTAMP_PYTHON=ON -DPython_EXECUTABLE="$PWD/build-lint/venv/bin/python" >/dev/null
cmake --build --preset lint

# That testbench needs the header of a model that only its run.sh builds.
(($#)) || mapfile -t everything < <(sources '*.c' '*.cpp' ':!examples/picorv32_pair/testbench.cpp')
build-lint/venv/bin/python scripts/tidy.py build-lint "$@" "${everything[@]}"
echo "Lint is clean."
