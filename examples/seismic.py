#!/usr/bin/python3
"""Runs seismic.cnc on a layered ground with a dome, and draws the wave and what the receivers record."""

import argparse
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray

DEPTH, WIDTH, STEPS = 240, 480, 1200
SPACING, INTERVAL = 5.0, 0.0008

Grid = NDArray[np.float32]


def ground() -> Grid:
    """The speed of sound in each cell, in metres a second."""
    z, x = np.mgrid[:DEPTH, :WIDTH]
    speed = np.full((DEPTH, WIDTH), 1800, dtype=np.float32)
    speed[z > 50 + x / 16] = 2600
    speed[z > 170 - 50 * np.exp(-(((x - 300) / 70) ** 2))] = 4000
    return speed


def survey(cncc: str, speed: Grid) -> tuple[Grid, Grid]:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/speed.npy", speed)
        command = [cncc, "run", str(Path(__file__).with_suffix(".cnc")), "--in", f"speed={folder}/speed.npy"]
        command += [f"T={STEPS}", f"SHOT={WIDTH // 2}", f"spacing={SPACING}", f"interval={INTERVAL}"]
        command += ["--out", f"snapshot={folder}/snapshot.npy", "--out", f"traces={folder}/traces.npy"]
        subprocess.run(command, check=True)
        return np.load(f"{folder}/snapshot.npy"), np.load(f"{folder}/traces.npy")


def draw(speed: Grid, snapshot: Grid, traces: Grid, picture: Path) -> None:
    figure = Figure(figsize=(10, 3.6), dpi=80, layout="constrained")
    wave, record = figure.subplots(1, 2, width_ratios=[3, 2])
    section = (0, WIDTH * SPACING, DEPTH * SPACING, 0)
    peak = np.abs(snapshot).max() / 2
    wave.imshow(snapshot, cmap="seismic", vmin=-peak, vmax=peak, extent=section)
    metres = SPACING * np.arange(WIDTH), SPACING * np.arange(DEPTH)
    wave.contour(*metres, speed, levels=[2200, 3300], colors="black", linewidths=0.6)
    wave.set(title=f"Pressure after {STEPS // 2 * INTERVAL:.2f} s", xlabel="Metres", ylabel="Depth in metres")

    loud = np.percentile(np.abs(traces), 98)
    record.imshow(traces, cmap="gray", vmin=-loud, vmax=loud, aspect="auto", extent=(*section[:2], STEPS * INTERVAL, 0))
    record.set(title="At the receivers", xlabel="Metres", ylabel="Seconds")
    figure.savefig(picture)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("picture", type=Path, help="a .png, .svg or .pdf file to write")
    parser.add_argument("--cncc", default="cncc", help="the compiler, if it is not on the PATH")
    options = parser.parse_args()
    layers = ground()
    draw(layers, *survey(options.cncc, layers), options.picture)
