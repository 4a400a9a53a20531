"""The Cholesky graph with BLAS tiles against ScaLAPACK's pdpotrf, on ranks of one thread."""

import math

from bench import CORES, Bench, BenchmarkError, launcher, markdown_table, output_of
from workloads import factorisation


def against_scalapack(bench: Bench) -> str:
    n = bench.size(6000)
    job = bench.prepare("stdlib/linalg/cholesky_blas", factorisation("L"), [n])
    rival = [*launcher(CORES), "env", "OMP_NUM_THREADS=1", bench.program("scalapack"), "cholesky", n]
    ours, theirs = math.inf, math.inf
    for _ in range(bench.rounds):
        run = job.run(ranks=CORES)
        seconds, checksum = map(float, output_of(rival).split())
        if not math.isclose(checksum, run.checksum, rel_tol=1e-12):
            raise BenchmarkError(f"pdpotrf gives {checksum}, cncc {run.checksum}")
        ours, theirs = min(ours, run.seconds), min(theirs, seconds)
    row = [f"N = {n}", f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}"]
    return markdown_table([f"cholesky_blas on {CORES} ranks", "Seconds", "pdpotrf", "Ratio"], [row])
