#!/usr/bin/python3
"""Races everyday graphs, with no options, against the plain OpenMP loops that a user would write instead.

A ratio is the loops' best time over cncc's, so above 1 cncc is faster. Whole outputs must agree.
"""

import argparse
import ctypes
import dataclasses
import functools
import math
import os
import platform
import shlex
import statistics
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from bench import CORES, ROOT, BenchmarkError, Job, compare, output_of
from build_time import FILTERS, build_times
from everyday_rows import GROUPS, Draw, Row

FLAGS = ["-std=c++20", "-O3", "-march=native", "-ffp-contract=off", "-fno-math-errno", "-fopenmp", "-shared", "-fPIC"]
if platform.machine() == "x86_64":
    FLAGS.append("-mprefer-vector-width=512")

PIPELINE_STEPS = 50


@functools.cache
def compiled(source: Path, scratch: Path) -> ctypes.CDLL:
    library = scratch / f"{source.parent.name}.so"
    output_of(["g++", *FLAGS, source, "-o", library])
    os.environ["OMP_NUM_THREADS"] = str(CORES)  # OpenMP reads it as it is loaded.
    return ctypes.CDLL(str(library))


@dataclasses.dataclass(frozen=True)
class Result:
    ours: float
    theirs: float
    mebibytes: float

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours

    def __str__(self) -> str:
        return f"ratio {self.ratio:5.2f}   cncc {self.ours:.3f} s, {self.mebibytes:.0f} MiB; loops {self.theirs:.3f} s"


def race(row: Row, loops: ctypes.CDLL, options: argparse.Namespace) -> Result:
    sizes = row.sizes(options.small)
    inputs = row.inputs(Draw(), **sizes)
    ours, theirs, mebibytes = math.inf, math.inf, 0.0
    with tempfile.TemporaryDirectory() as scratch:
        job = Job.prepare(options.cncc, row.graph, sizes, inputs, row.outputs.split(), Path(scratch))
        for _ in range(options.rounds):  # In turns, so that a slow spell of the machine falls on both.
            run = job.run(shlex.split(options.extra))
            ours, mebibytes = min(ours, run.seconds), max(mebibytes, run.mebibytes)
            found = {name: job.output(name) for name in job.outputs}
            # Fresh pages: the loops pay for touching them, as cncc does, and find no earlier result there.
            expected = {name: np.zeros(array.shape, array.dtype) for name, array in found.items()}
            pointers = [ctypes.c_void_p(array.ctypes.data) for array in [*inputs.values(), *expected.values()]]
            start = time.perf_counter()
            loops[row.name](*map(ctypes.c_int64, sizes.values()), *pointers)
            theirs = min(theirs, time.perf_counter() - start)
            for name in job.outputs:
                compare(f"{name}, against the loops", found[name], expected[name], row.tolerance)
            time.sleep(0.05)  # OpenMP's idle thread spins for a while.
    return Result(ours, theirs, mebibytes)


def race_builds(options: argparse.Namespace, scratch: Path) -> str:
    steps = len(FILTERS) if options.small else PIPELINE_STEPS
    long, short = build_times(options.cncc, scratch, steps, options.rounds)
    if options.small:
        return f"a pipeline of {steps} steps builds"
    return f"a pipeline of {steps} steps takes {long / short:.1f} times as long as heat2d: {long:.1f} s, {short:.1f} s"


def summary(ratios: dict[str, float]) -> str:
    worst = min(ratios, key=lambda name: ratios[name])
    return (
        f"geometric mean {statistics.geometric_mean(ratios.values()):.2f}, worst {worst} {ratios[worst]:.2f}, "
        f"{sum(ratio < 0.9 for ratio in ratios.values())} of {len(ratios)} under 0.9"
    )


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"rows, groups ({', '.join(GROUPS)}) or build; by default all")
    parser.add_argument("--cncc", type=Path, default=ROOT / "build/bin/cncc", help="the compiler to race")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each program, of which the best counts")
    parser.add_argument("--small", action="store_true", help="only compare the outputs, once and at small sizes")
    parser.add_argument("--extra", default="", help="run options for experiments, as in --extra='--tile 8'")
    options = parser.parse_args()
    known = [*GROUPS, "build", *(row.name for rows, _ in GROUPS.values() for row in rows)]
    if unknown := set(options.names) - set(known):
        parser.error(f"no such name: {', '.join(sorted(unknown))}; choose from {', '.join(known)}")
    if options.rounds < 1:
        parser.error("--rounds must be positive")
    if not options.cncc.is_file():
        parser.error(f"there is no {options.cncc}: build it, or give --cncc")
    options.cncc = options.cncc.resolve()
    options.names = set(options.names or known)
    if options.small:
        options.rounds = 1
    return options


def main() -> int:
    options = parse_options()
    chosen = [
        (row, loops) for group, (rows, loops) in GROUPS.items() for row in rows if {group, row.name} & options.names
    ]
    ratios: dict[str, float] = {}
    failed = []
    with tempfile.TemporaryDirectory() as scratch:
        for row, loops in chosen:
            try:
                result = race(row, compiled(loops, Path(scratch)), options)
                ratios[row.name] = result.ratio
                print(f"{row.name:12} {'agrees' if options.small else result}", flush=True)
            except BenchmarkError as error:
                failed.append(row.name)
                print(f"{row.name:12} FAILED: {error}", flush=True)
        if ratios and not options.small:
            print(summary(ratios), flush=True)
        if "build" in options.names:
            try:
                print(f"{'build':12} {race_builds(options, Path(scratch))}")
            except BenchmarkError as error:
                failed.append("build")
                print(f"{'build':12} FAILED: {error}")
    if failed:
        print(f"failed, and left out of the figures: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
