"""Builds and runs the programs that are measured."""

import dataclasses
import json
import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np
from workloads import Array, Problem

ROOT = Path(__file__).resolve().parents[2]

# The hand-tuned rivals are written for two threads, so everyone gets two.
CORES = 2


class BenchmarkError(Exception):
    pass


def output_of(command: Iterable[object]) -> str:
    words = [str(word) for word in command]
    environment = {**os.environ, "OMP_NUM_THREADS": str(CORES)}
    done = subprocess.run(words, env=environment, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise BenchmarkError(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def launcher(ranks: int) -> list[str]:
    return [] if ranks == 1 else ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", str(ranks)]


def markdown_table(titles: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [titles, ["---"] * len(titles), *rows])


def compare(title: str, found: Array, expected: Array, tolerance: float) -> None:
    """Every cell must agree, to within the tolerance times the largest expected value. A NaN never agrees."""
    if found.size != expected.size:
        raise BenchmarkError(f"{title}: cncc gives {found.size} cells, not {expected.size}")
    ours, theirs = found.ravel(), expected.ravel()
    if not theirs.view(np.uint8).any():
        raise BenchmarkError(f"{title}: every expected cell is 0, which would hide a fault")
    same = np.abs(ours - theirs) <= tolerance * np.abs(theirs).max() if tolerance else ours == theirs
    if (wrong := np.flatnonzero(~same)).size:
        place = [int(index) for index in np.unravel_index(wrong[0], found.shape)]
        raise BenchmarkError(
            f"{title}: {wrong.size} of {ours.size} cells differ; {place} is {ours[wrong[0]]}, not {theirs[wrong[0]]}"
        )


@dataclasses.dataclass(frozen=True, order=True)
class Measurement:
    seconds: float
    mebibytes: float = 0  # Resident, in the largest rank.
    steps: int = 0
    super_steps: int = 0
    tile: str = ""


@dataclasses.dataclass(frozen=True)
class Bench:
    build: Path
    scratch: Path
    rounds: int
    shrink: int

    def size(self, full: int) -> int:
        """Divided by `shrink`, and rounded down to an even number."""
        return max(full // self.shrink // 2, 1) * 2

    def program(self, name: str) -> Path:
        path = self.build / "benchmarks" / name
        if not path.exists():
            raise BenchmarkError(f"{path} was not built: install the packages named in tests/benchmarks/README.md")
        return path

    def rival(self, name: str, kernel: str, sizes: Sequence[int], job: "Job", prefix: Sequence[str] = ()) -> float:
        """The rival's seconds. Its whole output must agree with that of the job's last run."""
        path = self.scratch / "rival.bin"
        seconds = float(output_of([*prefix, self.program(name), path, kernel, *sizes]))
        compare(f"{kernel}, against {name}", job.output(job.outputs[0]), np.fromfile(path), 1e-12)
        path.unlink()
        return seconds

    def prepare(self, graph: str, problem: Problem, sizes: Sequence[int]) -> "Job":
        named = dict(zip("NT", sizes, strict=False))
        inputs = problem.inputs(sizes[0])
        if inputs:  # Their shapes give the size, whatever the graph calls it.
            del named["N"]
        cncc = self.build / "bin/cncc"
        return Job.prepare(cncc, ROOT / f"{graph}.cnc", named, inputs, [problem.output], self.scratch)


@dataclasses.dataclass(frozen=True)
class Job:
    """One of cncc's programs, with its inputs on disk."""

    command: list[str]
    outputs: Sequence[str]
    scratch: Path

    @staticmethod
    def prepare(
        cncc: Path,
        graph: Path,
        sizes: Mapping[str, int],
        inputs: Mapping[str, Array],
        outputs: Sequence[str],
        scratch: Path,
    ) -> "Job":
        program = scratch / "program"
        output_of([cncc, "build", graph, "-o", program])
        command = [str(program), *(f"{name}={size}" for name, size in sizes.items())]
        for name, array in inputs.items():
            np.save(scratch / f"in_{name}.npy", array)
            command += ["--in", f"{name}={scratch}/in_{name}.npy"]
        for name in outputs:
            command += ["--out", f"{name}={scratch}/out_{name}.npy"]
        return Job(command, outputs, scratch)

    def output(self, name: str) -> Array:
        """From the last run."""
        array: Array = np.load(self.scratch / f"out_{name}.npy")
        return array

    def run(self, options: Sequence[str] = (), ranks: int = 1) -> Measurement:
        statistics, resident = self.scratch / "stats.json", self.scratch / "resident"
        resident.write_text("")
        timed = [*launcher(ranks), "time", "-f", "%M", "-a", "-o", resident, *self.command]
        output_of([*timed, "--threads", CORES // ranks, "--stats", statistics, *options])
        stats = json.loads(statistics.read_text())
        return Measurement(
            seconds=stats["seconds"],
            mebibytes=max(map(int, resident.read_text().split())) / 1024,
            steps=stats["steps"],
            super_steps=stats["super_steps"],
            tile=", ".join("x".join(map(str, stage["tile"])) for stage in stats["stages"]),
        )
