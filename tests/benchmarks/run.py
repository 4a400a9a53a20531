#!/usr/bin/python3
"""Runs the benchmarks, and prints the Markdown tables of docs/performance.md."""

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from bench import CORES, ROOT, Bench, BenchmarkError, launcher, output_of
from cholesky_ranks import against_scalapack
from races import long_run, races
from ranks import calibrate, predictions, set_up
from volumes import volume_sweep


def redistribution(bench: Bench) -> str:
    calibrate(bench)
    return output_of([*launcher(CORES), bench.program("redistribute"), bench.size(4096), bench.rounds]).strip()


def main() -> int:
    tables: dict[str, Callable[[Bench], str]] = {
        "races": races,
        "volumes": lambda bench: volume_sweep(bench, options.plot),
        "long": long_run,
        "setup": set_up,
        "redistribute": redistribution,
        "scalapack": against_scalapack,
        "predictions": predictions,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", action="append", choices=list(tables), help="print only this one; may be repeated")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="the build directory")
    parser.add_argument("--rounds", type=int, default=5, help="runs of each program, of which the best counts")
    parser.add_argument("--shrink", type=int, default=1, help="divide every size by this, for a quick trial")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs/volume.svg", help="where the volume plot goes")
    options = parser.parse_args()
    if options.rounds < 1 or options.shrink < 1:
        parser.error("--rounds and --shrink must be positive")

    try:
        output_of(["cmake", "--build", options.build, "--target", "cncc", "benchmarks"])
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(options.build.resolve(), Path(scratch), options.rounds, options.shrink)
            for name in options.table or tables:
                print(tables[name](bench), end="\n\n", flush=True)
    except BenchmarkError as error:
        print(error, file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
