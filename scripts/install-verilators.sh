#!/usr/bin/env bash
# Installs conda-forge's Verilator in FOLDER/VERSION for each line of VERSIONS, unless it is there already.
#   install-verilators.sh FOLDER VERSIONS
set -euo pipefail
folder=$(realpath -m "$1")
mapfile -t versions <"$2"

for version in "${versions[@]}"; do
  prefix=$folder/$version
  # The mark is made last, so an install that was cut short is done again.
  [[ -e $prefix/installed ]] && continue
  if ! command -v micromamba >/dev/null; then
    echo "micromamba is not on PATH, so the RTL is not checked with Verilator $version." >&2
    continue
  fi
  rm -rf "$prefix"
  # Its other dependencies are a compiler, Perl and Python, which the system has. It crashes with an older libstdc++.
  micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge --no-deps \
    "verilator=$version" libstdcxx libgcc
  touch "$prefix/installed"
done
