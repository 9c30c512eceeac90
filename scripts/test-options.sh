# shellcheck shell=bash
# Sourced by the scripts that run tests. Exports --seed N as OPSTAMP_SEED, and leaves the rest in `arguments`.
arguments=()
while (($#)); do
  case $1 in
    --seed=*) export OPSTAMP_SEED=${1#*=} ;;
    --seed) export OPSTAMP_SEED=${2:-} && (($# > 1)) && shift ;;
    *) arguments+=("$1") ;;
  esac
  shift
done
# libFuzzer takes 0 to mean any seed, and reads no more than 31 bits.
if [[ ! ${OPSTAMP_SEED-1} =~ ^[1-9][0-9]{0,8}$ ]]; then
  echo "the seed must be a number from 1 to 999999999, not \"$OPSTAMP_SEED\"" >&2
  exit 2
fi

# Removes the flag from `arguments`, and fails if it is not there.
take_flag() {
  local i
  for i in "${!arguments[@]}"; do
    if [[ ${arguments[i]} == "$1" ]]; then
      unset 'arguments[i]'
      return
    fi
  done
  return 1
}
