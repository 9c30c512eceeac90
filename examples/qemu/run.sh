#!/usr/bin/env bash
# Builds the example, runs it under QEMU, and decodes the dump into FOLDER.
#   run.sh FOLDER [COMPILER FLAGS]      such as -DHANG, or -march=rv64imac -mabi=lp64 -Os -flto
set -euo pipefail
here=$(dirname "$0")
if [[ -d $here/../../firmware/profiler ]]; then
  profiler=$here/../../firmware/profiler cli=$here/../../build/bin/opstamp
else # installed, in share/doc/opstamp/examples
  profiler=$here/../../../../opstamp/profiler cli=$here/../../../../../bin/opstamp
fi
profiler=${OPSTAMP_PROFILER:-$profiler}
out=${1:?usage: run.sh FOLDER [COMPILER FLAGS]}
shift
mkdir -p "$out"

riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 -mcmodel=medany -O2 -g -ffreestanding -nostdlib "$@" \
  -I"$here" -I"$profiler" -T "$here/link.ld" "$here/start.S" "$here/main.c" "$profiler/opstamp.c" -o "$out/firmware.elf"
# With -icount, QEMU's clock counts instructions, and not the host's time.
"$here/dump.sh" "$out/firmware.elf" "$out/memory.bin" -icount shift=0
"${OPSTAMP_CLI:-$cli}" decode "$out/memory.bin" --elf "$out/firmware.elf" \
  --expect "$here/expected.csv" -o "$out"
