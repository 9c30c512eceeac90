#!/usr/bin/env bash
# Builds opstamp and profiles the demo into out/. Arguments go to `opstamp run`.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
echo
build/bin/opstamp run examples/demo/demo.toml -o out --audit --explain "$@"
