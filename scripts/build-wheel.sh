#!/usr/bin/env bash
# Builds a wheel that carries its shared libraries, and prints its path.
#   scripts/build-wheel.sh [FOLDER]      the default is build-wheel/dist
set -euo pipefail
dist=$(realpath -m "${1:-$(dirname "$0")/../build-wheel/dist}")
cd "$(dirname "$0")/.."

scripts/install-packages.sh build python >&2
scripts/install-venv.sh build-wheel/venv scripts/wheel-requirements.txt >&2
export PATH=$PWD/build-wheel/venv/bin:$PATH

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
pip wheel --quiet --disable-pip-version-check --no-deps --no-build-isolation --wheel-dir "$scratch" \
  --config-settings build-dir=build-wheel/cmake . >&2
auditwheel repair --wheel-dir "$scratch/whole" "$scratch"/*.whl 2>"$scratch/log" || { cat "$scratch/log" >&2; exit 1; }
mkdir -p "$dist"
wheel=$(basename "$scratch"/whole/*.whl)
mv "$scratch/whole/$wheel" "$dist"
echo "$dist/$wheel"
