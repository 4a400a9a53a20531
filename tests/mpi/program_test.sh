#!/usr/bin/env bash
# What only whole processes show. Arguments: a case, its program (mostly that of relay.cnc), and cncc.
# The case `large` sends 2.2 GB as one message and needs 10 GB of memory, so ctest leaves it out.
set -euo pipefail
program=$2
cncc=$3
graphs=$(cd "$(dirname "$0")/graphs" && pwd)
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

launchers() {
  local run=("$program" --in first=random S=2 N=10 --out last=last.npy)
  local job=(SLURM_JOB_ID=7 SLURM_NTASKS=4 SLURM_PROCID=0) step=(SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=4)
  refused 'srun --mpi=pmix' env "${job[@]}" "${step[@]}" "${run[@]}"
  refused '4 copies' env PMI_SIZE=4 "${run[@]}"
  [[ -z $(ls -A) ]] || fail "a refused run left $(ls -A)"

  env "${job[@]}" "${run[@]}"                                                 # sbatch
  env "${job[@]}" SLURM_STEP_ID=4294967290 SLURM_STEP_NUM_TASKS=4 "${run[@]}" # salloc
  env "${job[@]}" "${step[@]}" SLURM_PTY_PORT=1 "${run[@]}"                   # srun --pty bash
  env "${job[@]}" SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=1 "${run[@]}"          # srun -n 1
  SLURM_STEP_NUM_TASKS=4 on_ranks 1 S=2 N=10 --out last=none
}

mpi_errors() {
  local launch=(timeout 120 "${MPIRUN:-mpirun}" --oversubscribe --bind-to none -n 2 "$program")
  for work in redistribute call; do
    "${launch[@]}" $work nothing
    for function in Bcast Isend Waitall; do refused 'an MPI call failed' "${launch[@]}" $work $function; done
  done
  refused 'an MPI call failed' "${launch[@]}" call Testall
}

# Takes MiB, and a command.
within() { (ulimit -v $(($1 << 10)) && "${@:2}"); }

# The two arrays take 960 MB. Runs of tiles leave a rank's part of them spread over their whole length.
address_space() {
  local run=(S=1 N=60000000 --tile 1x100000 --place '*,cyclic')
  refused 'do not fit in memory' within 800 "$program" --in first=random "${run[@]}"
  [[ $(within 800 on_ranks 4 "${run[@]}") == "$(on_ranks 1 "${run[@]}")" ]] || fail "another result under ulimit -v"
}

history() {
  "$cncc" build "$graphs/history.cnc" -o history
  local run=(./history --in first=random --threads 1 --out last=none)
  refused 'GiB of [trail]' within 300 "${run[@]}" T=100000 N=10000
  for size in 8 500 100000; do refused 'GiB of [trail]' within 300 "${run[@]}" T=100000 N=10000 --tile $size; done
}

# Keeping what each of these 60,000 tiles sends would take over 20 MB.
totals() {
  "$cncc" build "$graphs/totals.cnc" -o totals
  local run=(./totals M=30 N=6000 --tile 1x3 --stats stats.json)
  local launch=(timeout 120 "${MPIRUN:-mpirun}" --oversubscribe --bind-to none -n 2)
  "${run[@]}" --threads 1 --out rounded=rounded.npy --out exact=exact.npy --out row=row.npy
  for place in '' 'term=*,block' 'term=cyclic,*'; do
    "${launch[@]}" "${run[@]}" --threads 2 ${place:+--place "$place"} \
      --out rounded=rounded2.npy --out exact=exact2.npy --out row=row2.npy
    for output in rounded exact row; do cmp $output.npy ${output}2.npy; done
    local peak
    peak=$(grep -o '"peak_bytes": *[0-9]*' stats.json | grep -o '[0-9]*$' | sort -n | tail -1)
    ((peak < 2000000)) || fail "$peak bytes with the placement '$place'"
  done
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
