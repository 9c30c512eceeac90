#!/usr/bin/env bash
# Runs CoreMark on Ibex's simple_system, with the link, and decodes the capture into FOLDER.
set -euo pipefail
here=$(realpath "$(dirname "$0")")
# shellcheck source=examples/common/testbench.sh
source "$here/../common/testbench.sh"

usage="usage: run.sh FOLDER [FLAGS]
  --iterations N   of CoreMark (2)
  --no-audit       gives the link no retirements
  --no-link        only simulates
  --trace          has Ibex write its text trace, FOLDER/trace_core_00000000.log"
[[ ${1:-} == --help ]] && echo "$usage" && exit
[[ ${1:--} != -* ]] || fail "$usage"
folder=$1
shift
iterations=2 trace=0 link=1 audit=1
while (($#)); do
  case $1 in
    --iterations)
      iterations=${2:-}
      [[ $iterations =~ ^[1-9][0-9]{0,5}$ ]] || fail "--iterations takes a number from 1 to 999999"
      shift
      ;;
    --no-audit) audit=0 ;;
    --no-link) link=0 ;;
    --trace) trace=1 ;;
    *) fail "unknown flag $1"$'\n'"$usage" ;;
  esac
  shift
done
prepare "$folder"
find_core pythondata-cpu-ibex==0.0.post2937
ibex=$core/system_verilog

# CoreMark, its Ibex port and the start-up code are compiled as they are in the package. The linker sends these
# calls through zones.c.
wrapped=(portable_init stop_time portable_fini core_bench_{list,matrix,state} crc16 crcu16 crcu32)
coremark=$ibex/vendor/eembc_coremark
port=$ibex/examples/sw/benchmarks/coremark/ibex
runtime=$ibex/examples/sw/simple_system/common
build_firmware coremark -DITERATIONS="$iterations" -DTOTAL_DATA_SIZE=2000 -DMAIN_HAS_NOARGC=1 -DHAS_FLOAT=0 \
  -I"$here/firmware" -I"$coremark" -I"$port" -I"$runtime" -T "$runtime/link.ld" "${wrapped[@]/#/-Wl,--wrap=}" \
  "$runtime"/{crt0.S,simple_system_common.c} "$port"/{core_portme,ee_printf}.c "$coremark"/core_*.c \
  "$here/firmware/zones.c"

prim=$ibex/vendor/lowrisc_ip/ip/prim/rtl
stand_ins=$ibex/dv/uvm/core_ibex/common/prim
build_testbench --main --timing --top-module testbench -DRVFI -I"$ibex/vendor/lowrisc_ip/dv/sv/dv_utils" \
  -y "$ibex/rtl" -y "$ibex/shared/rtl" -y "$ibex/shared/rtl/sim" -y "$ibex/examples/simple_system/rtl" \
  -y "$prim" -y "$ibex/vendor/lowrisc_ip/ip/prim_generic/rtl" -y "$stand_ins" \
  "$stand_ins/prim_pkg.sv" "$prim"/prim_{util,mubi,secded,ram_1p,ram_2p,count,cipher}_pkg.sv \
  "$ibex"/rtl/ibex{,_tracer}_pkg.sv "$dpi"/opstamp_link_{pkg.sv,dpi.c} "$here"/{prim_ram_2p,profiling,testbench}.sv

# The design writes its console and its trace to the working folder.
(cd "$out" && build/model/testbench +iterations="$iterations" +link=$link +audit=$audit \
  +ibex_tracer_enable=$trace >build/simulation.log) || fail "the simulation failed: $(cat "$build/simulation.log")"
cat "$out/ibex_simple_system.log"
grep -q "^Correct operation validated" "$out/ibex_simple_system.log" || fail "CoreMark's results are wrong"
if ((link)); then "$cli" decode "$out/link.opstamp" -o "$folder"; fi
if ((link && audit)); then echo && "$cli" hotspots "$folder" --top 10; fi
