#!/usr/bin/env bash
# Runs a fuzzer from the seed in OPSTAMP_SEED, or 1. Usage: seeded.sh FUZZER [ARGUMENTS]
seed=${OPSTAMP_SEED:-1}
"$@" -seed="$seed" && exit
echo "This failed with --seed=$seed."
exit 1
