#!/usr/bin/python3
"""What a stop, a use and a wrapped border cost, and multigrid against OpenMP loops. Outputs are compared too."""

import argparse
import dataclasses
import json
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np
from bench import ROOT, BenchmarkError, Job, compare, markdown_table, output_of
from build_time import seconds_to_build
from workloads import Array

GRAPHS = Path(__file__).resolve().parent / "solvers"
HEAT = ROOT / "examples/heat2d.cnc"
STOP = "stop T where T % 50 == 0, T > 0 <- [hottest : T] else 0 { return hottest <= cool; }\n"


@dataclasses.dataclass(frozen=True)
class Trial:
    cncc: Path
    scratch: Path
    rounds: int
    small: bool

    def job(self, graph: Path, sizes: Mapping[str, int], inputs: Mapping[str, Array], *outputs: str) -> Job:
        return Job.prepare(self.cncc, graph, sizes, inputs, outputs, Path(tempfile.mkdtemp(dir=self.scratch)))

    def plate(self) -> dict[str, Array]:
        side = 200 if self.small else 4000
        return {"initial": np.random.default_rng(1).random((side, side))}

    def race(self, ours: Callable[[], float], theirs: Callable[[], float]) -> tuple[float, float]:
        """The best seconds of each, in turns."""
        times = [(ours(), theirs()) for _ in range(self.rounds)]
        return min(pair[0] for pair in times), min(pair[1] for pair in times)


def row(title: str, times: tuple[float, float], target: str) -> list[str]:
    return [title, f"{times[0]:.3f}", f"{times[1]:.3f}", f"{times[0] / times[1]:.2f}", target]


def stop(trial: Trial) -> list[list[str]]:
    steps, plate = 1000, trial.plate()
    given = trial.job(GRAPHS / "cooling.cnc", {"T": steps}, plate, "result", "last")
    given.run()
    graph = trial.scratch / "stopping.cnc"
    graph.write_text((GRAPHS / "cooling.cnc").read_text() + STOP)
    stopping = trial.job(graph, {}, plate, "result", "last")
    cool = f"cool={float(given.output('last'))!r}"
    times = trial.race(lambda: stopping.run([cool]).seconds, lambda: given.run().seconds)
    if (reached := json.loads((stopping.scratch / "stats.json").read_text())["sizes"]["T"]) != steps:
        raise BenchmarkError(f"the run stopped at {reached}, not {steps}")
    compare("stop", stopping.output("result"), given.output("result"), 0)
    return [row("A stop, against the same T given", times, "1.15")]


def use(trial: Trial) -> list[list[str]]:
    plate = trial.plate()
    used, in_place = (trial.job(GRAPHS / name, {"T": 100}, plate, "result") for name in ("used.cnc", "in_place.cnc"))
    times = trial.race(lambda: used.run().seconds, lambda: in_place.run().seconds)
    compare("use", used.output("result"), in_place.output("result"), 0)
    return [row("A use, against its step in place", times, "1.05")]


def torus(trial: Trial) -> list[list[str]]:
    steps, plate = 100, trial.plate()
    wrapped, flat = (trial.job(graph, {"T": steps}, plate, "result") for graph in (GRAPHS / "torus.cnc", HEAT))
    times = trial.race(lambda: wrapped.run().seconds, lambda: flat.run().seconds)
    # After this many steps, the corner depends only on the cells that near to it, across both seams.
    near = np.roll(plate["initial"], (steps, steps), (0, 1))
    near = near[: 2 * steps + 8, : 2 * steps + 8]
    for _ in range(steps):
        near = 0.2 * (near + np.roll(near, 1, 1) + np.roll(near, -1, 1) + np.roll(near, 1, 0) + np.roll(near, -1, 0))
    compare("torus", wrapped.output("result")[:8, :8], near[steps : steps + 8, steps : steps + 8], 0)
    return [row("Heat on a torus, against heat2d", times, "1.25")]


def multigrid(trial: Trial) -> list[list[str]]:
    side, graph = 255 if trial.small else 4095, ROOT / "stdlib/solve/multigrid2d.cnc"
    source = np.random.default_rng(1).random((side, side))
    loops, given, found = (trial.scratch / name for name in ("loops", "source.bin", "solution.bin"))
    source.tofile(given)
    output_of(["g++", "-std=c++20", "-O3", "-march=native", "-fopenmp", GRAPHS / "multigrid.cpp", "-o", loops])
    ours = trial.job(graph, {}, {"source": source}, "solution", "residuals")
    times = trial.race(lambda: ours.run().seconds, lambda: float(output_of([loops, given, found, side])))
    compare("multigrid", ours.output("solution"), np.fromfile(found), 1e-8)
    return [row("Multigrid, against OpenMP loops", times, "1.00")]


def build(trial: Trial) -> list[list[str]]:
    seconds = seconds_to_build(trial.cncc, ROOT / "stdlib/solve/multigrid2d.cnc")
    return [row("Building multigrid, against 20 s", (seconds, 20), "1.00")]


def main(description: str, *offered: Callable[[Trial], list[list[str]]]) -> int:
    measures = {measure.__name__: measure for measure in offered}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("names", nargs="*", help=f"any of {', '.join(measures)} (default: all)")
    parser.add_argument("--cncc", type=Path, default=ROOT / "build/bin/cncc")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--small", action="store_true", help="only compare the outputs, at small sizes")
    options = parser.parse_args()
    if unknown := set(options.names) - set(measures):
        parser.error(f"there is no measure named {min(unknown)}")

    rows = []
    for name in options.names or measures:
        with tempfile.TemporaryDirectory() as folder:
            try:
                rows += measures[name](Trial(options.cncc.resolve(), Path(folder), options.rounds, options.small))
            except BenchmarkError as error:
                print(f"error: {error}", file=sys.stderr)
                return 1
    print(markdown_table(["Measure", "Seconds", "Against", "Ratio", "At most"], rows))
    return 0


if __name__ == "__main__":
    sys.exit(main(__doc__, stop, use, torus, multigrid, build))
