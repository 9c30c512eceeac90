# shellcheck shell=bash
# What the run.sh of simple_system/ and of picorv32_pair/ share. They source it.

fail() {
  echo "run.sh: $*" >&2
  exit 2
}

# Sets cli, library, headers, profiler, dpi and stamp_unit: the program, and the folders of opstamp's other parts.
# shellcheck disable=SC2034 # the caller reads them
find_opstamp() {
  local checkout prefix
  checkout=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../..")
  if [[ ${OPSTAMP_CLI:-} ]]; then
    cli=$OPSTAMP_CLI
  elif [[ -x $checkout/build/bin/opstamp ]]; then
    cli=$checkout/build/bin/opstamp
  elif [[ -x $checkout/../../../bin/opstamp && $checkout == */share/doc/opstamp ]]; then
    cli=$checkout/../../../bin/opstamp
  else
    cli=opstamp
  fi
  cli=$(command -v "$cli") || fail "cannot find the opstamp program; build it, or set OPSTAMP_CLI"
  prefix=$(dirname "$(dirname "$(realpath "$cli")")")
  for library in "$prefix"/{lib,lib64,lib/*-linux-*}; do
    [[ -e $library/libopstamp_link.so ]] && break
  done
  [[ -e $library/libopstamp_link.so ]] || fail "there is no libopstamp_link.so in $prefix/lib"
  if [[ -d $checkout/firmware/profiler ]]; then
    headers=$checkout/host/include profiler=$checkout/firmware/profiler dpi=$checkout/host/record/link
    stamp_unit=$checkout/stamp_unit
  else
    headers=$prefix/include/opstamp profiler=$prefix/share/opstamp/profiler dpi=$prefix/share/opstamp/link
    stamp_unit=$prefix/share/opstamp/stamp_unit
  fi
  profiler=$(realpath "$profiler")
}

# prepare FOLDER: sets out and build, and creates them.
prepare() {
  local tool
  for tool in verilator make riscv64-unknown-elf-gcc; do
    command -v $tool >/dev/null || fail "$tool is not installed"
  done
  find_opstamp
  out=$(realpath -m "$1")
  build=$out/build
  [[ $out$library$headers${BASH_SOURCE[0]} != *[[:space:]]* ]] ||
    fail "Verilator's makefiles cannot take a path with a space, in the output folder or in opstamp's"
  mkdir -p "$build"
}

# find_core NAME==VERSION: sets core to that Python package's folder. It is in $OPSTAMP_CORES, or is installed.
# shellcheck disable=SC2034 # the caller reads it
find_core() {
  local name=${1%==*} cores=${OPSTAMP_CORES:-$build/cores}
  name=${name//-/_}
  if [[ ! ${OPSTAMP_CORES:-} && ! -e $cores/$1 ]]; then
    echo "Installing $1" >&2
    rm -rf "$cores"
    python3 -m venv "$cores/venv"
    "$cores/venv/bin/pip" install --quiet --disable-pip-version-check --no-compile --no-deps --target "$cores" "$1"
    rm -r "$cores/venv"
    touch "$cores/$1" # last, so an install that was cut short is done again
  fi
  [[ -d $cores/$name-${1#*==}.dist-info ]] || fail "$cores does not have $1; unset OPSTAMP_CORES to install it"
  core=$(realpath "$cores/$name")
}

# build_firmware NAME GCC-ARGUMENTS: makes NAME.elf, and NAME.hex for $readmemh, in the build folder.
build_firmware() {
  local image=$build/$1
  shift
  # This ISA string selects the 32-bit libgcc, which one with _zicsr does not. The older spec has the CSRs in I.
  riscv64-unknown-elf-gcc -misa-spec=2.2 -march=rv32im -mabi=ilp32 -O2 -g -ffreestanding -nostdlib \
    -Wl,--no-warn-rwx-segments -I"$profiler" "$@" "$profiler/opstamp.c" -lgcc -o "$image.elf"
  riscv64-unknown-elf-objcopy -O binary "$image.elf" "$image.bin"
  od -An -v -w4 -tx4 --endian=little "$image.bin" >"$image.hex"
}

# build_testbench VERILATOR-ARGUMENTS: makes the program $model/testbench in the build folder.
model=model
build_testbench() {
  local log=$build/verilator.log
  [[ -x $build/$model/testbench ]] || echo "Building the model" >&2
  # Warnings in other people's RTL vary with Verilator's version, and must not stop the build.
  verilator --cc --exe --build --Mdir "$build/$model" -o testbench -O3 --x-assign fast --x-initial fast \
    --timescale 1ns/1ps -Wno-fatal -MAKEFLAGS "OPT_FAST=-O2 OBJCACHE=$(command -v ccache)" \
    -CFLAGS "-I$headers" -LDFLAGS "-L$library -Wl,-rpath,$library -lopstamp_link" "$@" >"$log" 2>&1 ||
    fail "cannot build the model; $log ends with:"$'\n'"$(tail -n 20 "$log")"
}
