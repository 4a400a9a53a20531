"""Builds and runs the programs that are measured."""

import dataclasses
import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from workloads import Problem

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


@dataclasses.dataclass(frozen=True, order=True)
class Measurement:
    seconds: float
    checksum: float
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
        """Stays even, as Polly's stencils need."""
        return max(full // self.shrink // 2, 1) * 2

    def program(self, name: str) -> Path:
        path = self.build / "benchmarks" / name
        if not path.exists():
            raise BenchmarkError(f"{path} was not built: install the packages named in tests/benchmarks/README.md")
        return path

    def rival(self, name: str, kernel: str, sizes: Sequence[int]) -> Measurement:
        seconds, checksum = map(float, output_of([self.program(name), kernel, *sizes]).split())
        return Measurement(seconds, checksum)

    def prepare(self, graph: str, problem: Problem, sizes: Sequence[int]) -> "Job":
        program = self.scratch / "program"
        output_of([self.build / "bin/cncc", "build", ROOT / f"{graph}.cnc", "-o", program])
        command = [str(program), *(f"T={steps}" for steps in sizes[1:])]
        inputs = problem.inputs(sizes[0])
        if not inputs:  # Otherwise their shapes give the size.
            command.append(f"N={sizes[0]}")
        for name, array in inputs.items():
            np.save(self.scratch / f"{name}.npy", array)
            command += ["--in", f"{name}={self.scratch / name}.npy"]
        return Job(command, problem, self.scratch)


@dataclasses.dataclass(frozen=True)
class Job:
    """One of cncc's programs, with its inputs on disk."""

    command: list[str]
    problem: Problem
    scratch: Path

    def run(self, options: Sequence[str] = (), ranks: int = 1) -> Measurement:
        result, statistics, resident = (self.scratch / name for name in ("result.npy", "stats.json", "resident"))
        resident.write_text("")
        timed = [*launcher(ranks), "time", "-f", "%M", "-a", "-o", resident, *self.command, *options]
        output_of(
            [*timed, "--threads", CORES // ranks, "--out", f"{self.problem.output}={result}", "--stats", statistics]
        )
        stats = json.loads(statistics.read_text())
        return Measurement(
            seconds=stats["seconds"],
            checksum=float(self.problem.checksum(np.load(result))),
            mebibytes=max(map(int, resident.read_text().split())) / 1024,
            steps=stats["steps"],
            super_steps=stats["super_steps"],
            tile=", ".join("x".join(map(str, stage["tile"])) for stage in stats["stages"]),
        )
