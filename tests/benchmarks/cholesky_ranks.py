"""The Cholesky graph with BLAS tiles against ScaLAPACK's pdpotrf, on ranks of one thread."""

import math

from bench import CORES, Bench, launcher, markdown_table
from workloads import factorisation


def against_scalapack(bench: Bench) -> str:
    n = bench.size(6000)
    job = bench.prepare("stdlib/linalg/cholesky_blas", factorisation("L"), [n])
    ranks = [*launcher(CORES), "env", "OMP_NUM_THREADS=1"]
    ours, theirs = math.inf, math.inf
    for _ in range(bench.rounds):
        ours = min(ours, job.run(ranks=CORES).seconds)
        theirs = min(theirs, bench.rival("scalapack", "cholesky", [n], job, ranks))
    row = [f"N = {n}", f"{ours:.3f}", f"{theirs:.3f}", f"{theirs / ours:.2f}"]
    return markdown_table([f"cholesky_blas on {CORES} ranks", "Seconds", "pdpotrf", "Ratio"], [row])
