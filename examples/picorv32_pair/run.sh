#!/usr/bin/env bash
# Sends launches to two PicoRV32s with different images, with the link, and decodes the capture into FOLDER.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=examples/common/testbench.sh
source "$here/../common/testbench.sh"

usage="usage: run.sh FOLDER [FLAGS]
  --launches N      (100000) launch n has op id 1000 + n; they go to hart 0, 1, 0, 1 and both, in turn
  --on-full POLICY  stall, drop or overwrite (stall)
  --poll-cycles N   between the link's looks at the buffers (512)
  --stamp HOW       software, or unit for the hardware stamp unit (software)
  --no-audit        gives the link no retirements
  --no-link         only simulates
  --dump FILE       writes hart 0's memory there at the end, for opstamp decode FILE --elf
  --no-serial       the firmware uses OPSTAMP_OP(id), and not OPSTAMP_LAUNCH(message)
  --abort-at N      the testbench crashes as it makes launch N
  --fault-at N      the fault is at hart 1's first launch from N on (half way)
  --fault FAULT     skip         hart 1 is not sent the launch
                    repeat       it is sent the launch twice
                    swap         it is sent the launch after its next one
                    stale-id     the message keeps the op id of the one before
                    wrong-hart   a launch for hart 1 alone goes to hart 0
                    no-boot      hart 1 stays in reset, from the start
                    hang         its kernel never returns
                    wrong-cycle  the audit is told that the launch's instructions retired a cycle later
                    wrong-value  the audit is told that they stored other values
                    wrong-data   as wrong-value, but the op id is left alone, so a data marker fails"
[[ ${1:-} == --help ]] && echo "$usage" && exit
[[ ${1:--} != -* ]] || fail "$usage"
folder=$1
shift
prepare "$folder"
find_core pythondata-cpu-picorv32==1.0.post218

variant=
[[ " $* " == *" --no-serial "* ]] && variant=-no-serial
unit=
[[ " $* " == *" --stamp unit "* ]] && unit=-unit
for hart in hart0 hart1; do
  build_firmware $hart$variant$unit ${variant:+-DNO_SERIAL} ${unit:+-DOPSTAMP_STAMP_UNIT} -I"$here/firmware" \
    -T "$here/firmware/link.ld" "$here"/firmware/{start.S,main.c,$hart.c}
done
model=model$unit
build_testbench --top-module pair -DRISCV_FORMAL -CFLAGS "-std=c++17 -I$profiler" ${unit:+-GHasStampUnit=1} \
  -F "$stamp_unit/files.f" "$core/verilog/picorv32.v" "$here"/{stamp_port.sv,pair.sv,testbench.cpp,dispatcher.cpp,options.cpp}

ulimit -c 0
rm -f "$out/link.opstamp"
status=0
"$build/$model/testbench" "$build" "$out/link.opstamp" "$@" || status=$?
# A testbench that a signal ended has still left a capture.
((status == 0 || status > 128)) || exit $status
[[ -e $out/link.opstamp ]] || exit $status
"$cli" decode "$out/link.opstamp" -o "$folder"
