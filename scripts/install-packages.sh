#!/usr/bin/env bash
# Installs the Debian packages that are missing. Usage: install-packages.sh [build] [test] [python] [interop] [bench] [check] [cache]
set -euo pipefail

declare -A groups=(
  [build]="g++ cmake ninja-build pkg-config esbuild verilator gcc-riscv64-unknown-elf libfmt-dev libcli11-dev
           libtomlplusplus-dev nlohmann-json3-dev libelf-dev libdw-dev libxxhash-dev libprotozero-dev
           libicu-dev zlib1g-dev"
  [test]="libgtest-dev libgmock-dev librapidcheck-dev qemu-system-misc"
  [python]="python3-venv python3-dev"
  [interop]="chromium fonts-dejavu-core nodejs git dpkg-dev file clang lld clang-tidy-22 golang-1.19-go valgrind
             iverilog default-jre-headless"
  [cache]="ccache"
  [bench]="time python3-barectf"
  [check]="clang clang-format clang-tidy-22 libclang-rt-dev libclang-rt-22-dev shellcheck git node-typescript
           eslint node-chalk node-js-yaml node-strip-ansi node-text-table"
)

wanted=()
for group in "${@:-build}"; do
  read -r -d '' -a packages <<<"${groups[$group]:?unknown group; use build, test, python, interop, bench, check or cache}" || true
  wanted+=("${packages[@]}")
done

if ! command -v dpkg-query >/dev/null; then
  echo "This is not Debian. Make sure that you have the equivalents of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
((${#missing[@]})) || exit 0

echo "Installing ${missing[*]}"
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get -qq -o Acquire::Retries=3 update
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get -qq -y -o Acquire::Retries=3 --no-install-recommends install "${missing[@]}" >/dev/null
