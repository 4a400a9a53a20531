#!/usr/bin/env bash
# What only whole processes show. Arguments: a case, the program of relay.cnc, and cncc.
# The case `large` sends 2.2 GB as one message and needs 10 GB of memory, so ctest leaves it out.
set -euo pipefail
program=$2
cncc=$3
cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT

fail() {
  echo "failed: $*"
  exit 1
}

on_ranks() {
  timeout 120 "${MPIRUN:-mpirun}" --oversubscribe --bind-to none -n "$1" "$program" --in first=random --threads 1 "${@:2}"
}

# Takes words that the error must have, and a command.
refused() {
  local status=0 errors
  errors=$("${@:2}" 2>&1) || status=$?
  ((status != 0 && status != 124)) || fail "status $status from: ${*:2}"
  [[ $errors == *"$1"* ]] || fail "no '$1' in: $errors"
}

failures() {
  echo earlier >last.npy
  local run=(on_ranks 3 S=3 N=100000 --tile 1x1000 --place 'block,*' --out last=last.npy --stats stats.json)
  refused '(pass : 2, 50000)' "${run[@]}" throws=2
  refused Killed "${run[@]}" dies=2
  [[ $(ls -A) == last.npy && $(<last.npy) == earlier ]] || fail "a failed run left $(ls -A)"
}

calibration() {
  export CNCC_CALIBRATION="$PWD/new folder/costs.json"
  local sizes=(S=4 N=400000)
  [[ $("$program" "${sizes[@]}" --json) == *'"calibrated": false'* ]] || fail "calibrated without a file"
  on_ranks 2 "${sizes[@]}" --out last=before.npy
  "$cncc" calibrate
  [[ $("$program" "${sizes[@]}" --json) == *'"calibrated": true'* ]] || fail "the calibration is not used"
  on_ranks 2 "${sizes[@]}" --out last=after.npy
  cmp before.npy after.npy

  truncate --size 100 "$CNCC_CALIBRATION"
  refused "costs.json' is damaged" on_ranks 2 "${sizes[@]}"
}

large() {
  local sizes=(S=2 N=275000000)
  "$program" --in first=random "${sizes[@]}" --out last=alone.npy
  for limit in $((1 << 30)) $((1 << 40)); do
    on_ranks 2 "${sizes[@]}" --tile 1x275000000 --place 'block,*' --chunk-limit "$limit" --out last=sent.npy
    cmp alone.npy sent.npy
  done
}

"$1"
