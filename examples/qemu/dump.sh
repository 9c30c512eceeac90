#!/usr/bin/env bash
# Runs firmware on QEMU's virt machine until it prints a line, and then dumps the first $DUMP_MIB (1) MiB of RAM.
#   dump.sh FIRMWARE.elf DUMP [QEMU FLAGS]
set -euo pipefail
elf=$1
dump=$2
shift 2
[[ -r $elf ]] || { echo "dump.sh: cannot read $elf" >&2; exit 2; }
bits=$((32 * $(od -An -j4 -N1 -tu1 "$elf")))
command -v "qemu-system-riscv$bits" >/dev/null ||
  { echo "dump.sh: qemu-system-riscv$bits is not installed; Debian has it in qemu-system-misc" >&2; exit 2; }
serial=$(mktemp)
trap 'rm -f "$serial"' EXIT

monitor() {
  for ((tries = 0; tries < 3000; ++tries)); do
    (($(wc -l <"$serial"))) && break
    sleep 0.02
  done
  printf 'stop\npmemsave 0x80000000 %d "%s"\nquit\n' $((${DUMP_MIB:-1} << 20)) "$dump"
}
rm -f "$dump"
monitor | "qemu-system-riscv$bits" -machine virt -smp 2 -bios none -kernel "$elf" -display none -nic none \
  -serial "file:$serial" -monitor stdio "$@" >/dev/null
[[ -s $serial ]] || echo "dump.sh: the firmware printed nothing for a minute; the dump is of that moment" >&2
