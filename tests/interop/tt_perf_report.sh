#!/usr/bin/env bash
# tt-perf-report must get the same device times and gaps from the demo's ops CSV as we do from its capture.
#   tt_perf_report.sh OPSTAMP TT_PERF_REPORT
set -euo pipefail
opstamp=$1
tool=$2

if [[ ! -x $tool ]]; then
  echo "$tool is not installed; scripts/test.sh --interop installs it"
  exit 77
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export MPLCONFIGDIR=$work

# The ID, name, device, time and gap of each device op. No cell before these has a comma in the demo.
device_times() {
  awk -F, 'NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
           $at["Device"] != "" {
             printf "%d %s %d %.3f %.3f\n", $at["ID"], $at["OP Code"], $at["Device"], $at["Device Time"],
                    $at["Op-to-Op Gap"]
           }' "$1"
}

# compare OPS [FLAG...]
compare() {
  local ops=$1
  shift
  "$tool" "$work/out/ops_perf_results.csv" --csv "$work/theirs.csv" "$@"
  "$opstamp" report "$work/out" --csv "$work/ours.csv" "$@"
  device_times "$work/theirs.csv" >"$work/theirs.txt"
  device_times "$work/ours.csv" | diff "$work/theirs.txt" -
  if [[ $(awk '$(NF - 1) > 0' "$work/theirs.txt" | wc -l) -ne $ops ]]; then
    echo "expected $ops ops with a device time, but got:"
    cat "$work/theirs.txt"
    exit 1
  fi
}

"$opstamp" run -o "$work/out"
compare 5
compare 10 --ignore-signposts
