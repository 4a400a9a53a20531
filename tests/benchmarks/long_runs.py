#!/usr/bin/python3
"""What watching, streaming, a checkpoint and a bounded history cost. Outputs are compared too."""

import json
import os
import shutil
import sys
import time
from pathlib import Path

import numpy as np
from bench import ROOT, Job, compare
from solvers import GRAPHS, HEAT, Trial, main, row


def watch(trial: Trial) -> list[list[str]]:
    job = trial.job(GRAPHS / "cooling.cnc", {"T": 1000}, trial.plate(), "result", "last")
    times = trial.race(lambda: job.run(["--watch", "last"]).seconds, lambda: job.run().seconds)
    return [row("A run in pieces, against a whole one", times, "")]


def plain_write(path: Path, data: bytes) -> float:
    start = time.perf_counter()
    with path.open("wb") as file:
        file.write(data)
        os.fsync(file.fileno())
    seconds = time.perf_counter() - start
    path.unlink()
    return seconds


def checkpoint(trial: Trial) -> list[list[str]]:
    """Both runs pause after each step, and one saves there. `seconds` leaves that time out, so the clock is used."""
    plate, saved = trial.plate(), trial.scratch / "saved"
    job = trial.job(HEAT, {"T": 10}, plate, "result")

    def wall_seconds(interval: str) -> float:
        shutil.rmtree(saved, ignore_errors=True)
        start = time.perf_counter()
        job.run(["--checkpoint", str(saved), "--checkpoint-every", interval, "--jitter", "4", "--plan", "tiled"])
        return time.perf_counter() - start

    never, always = trial.race(lambda: wall_seconds("1000"), lambda: wall_seconds("0"))
    count = json.loads((saved / "checkpoint.json").read_text())["number"]
    data = plate["initial"].tobytes()
    writes = min(sum(plain_write(trial.scratch / "plain", data) for _ in range(count)) for _ in range(trial.rounds))
    return [
        row("A checkpoint, against a write and fsync of the grid", ((always - never) / count, writes / count), "2.00")
    ]


def history(trial: Trial) -> list[list[str]]:
    side, steps, short = (200, 800, 200) if trial.small else (1000, 4000, 200)
    limit = 100 if trial.small else 2048

    def survey(length: int) -> Job:
        inputs = {"speed": np.full((side, side), 2000.0), "observed": np.random.default_rng(1).random((length, side))}
        return trial.job(ROOT / "examples/gradient.cnc", {"SHOT": side // 2}, inputs, "gradient", "misfit")

    fitting = survey(short)
    whole = min(fitting.run().seconds for _ in range(trial.rounds))
    expected = fitting.output("gradient")
    fitting.run(["--memory", f"{limit // 2}M"])
    compare("history", fitting.output("gradient"), expected, 0)
    bounded = survey(steps).run(["--memory", f"{limit}M"])
    title = f"{steps} steps of a gradient within --memory {limit}M"
    return [
        row(
            f"{title}: ms for each, against {short} that fit",
            (1e3 * bounded.seconds / steps, 1e3 * whole / short),
            "2.00",
        ),
        row("Its resident MiB, against the limit", (bounded.mebibytes, limit), "1.00"),
    ]


if __name__ == "__main__":
    sys.exit(main(__doc__, watch, checkpoint, history))
