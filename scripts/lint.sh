#!/usr/bin/env bash
# Runs clang-format, shellcheck, tsc, ESLint, Ruff, Verilator's lint and clang-tidy.
# With file names, clang-tidy takes only those.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build test check
sources() { git ls-files --cached --others --exclude-standard -- "$@"; }

sources '*.c' '*.h' '*.cpp' '*.hpp' | xargs clang-format --dry-run --Werror
sources '*.sh' .ci/run | xargs shellcheck
tsc --project web
NODE_PATH=/usr/share/nodejs eslint --max-warnings 0 web # a Node that is not Debian's does not look there
scripts/install-venv.sh build-lint/venv scripts/lint-requirements.txt
build-lint/venv/bin/ruff check --quiet .
build-lint/venv/bin/ruff format --quiet --diff tests scripts

cmake --preset lint --log-level WARNING >/dev/null
cmake --build --preset lint

tidy_one() {
  local flags=(-p build-lint "$1")
  # Device code is built by the cross compiler, and has no entry in the compile database.
  if grep -qE '^(firmware/|.*/kernels/|examples/qemu/|tests/interop/firmware/)' <<<"$1"; then
    local port=firmware/ports/tile
    if grep -qE '^(firmware/profiler/opstamp.c|examples/qemu/|tests/interop/)' <<<"$1"; then port=examples/qemu; fi
    flags=("$1" -- --target=riscv32 -march=rv32im -ffreestanding -Ishared -Ifirmware/profiler
      -Ifirmware/runtime -I"$port")
    [[ $1 == *.c ]] || flags+=(-std=gnu++20)
  fi
  local report
  report=$(clang-tidy --quiet "${flags[@]}" 2>&1) || { echo "$report" && return 1; }
}
export -f tidy_one
# shellcheck disable=SC2016  # $1 is for the inner shell
if (($#)); then printf '%s\n' "$@"; else sources '*.c' '*.cpp'; fi | xargs -P "$(nproc)" -n 1 bash -c 'tidy_one "$1"' _
echo "Lint is clean."
