"""The time of one step of cube3d against the number of steps in a tile."""

from pathlib import Path

from bench import Bench, Measurement, markdown_table
from matplotlib import rc_context
from matplotlib.figure import Figure
from workloads import CORNER

VOLUMES = [10**power for power in range(9)]
LARGEST_SIDE = 1000
MOST_TILES = 8_000_000


def nanoseconds_per_step(run: Measurement) -> float:
    return 1e9 * run.seconds / run.steps


def measure(bench: Bench, side: int, options: list[str]) -> Measurement:
    job = bench.prepare("examples/cube3d", CORNER, [side])
    best = min(job.run(options) for _ in range(bench.rounds))
    bench.rival("loops", "cube3d", [side], job)  # Only to compare the results.
    return best


def plot(swept: dict[int, Measurement], default: Measurement, path: Path) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    axes.loglog(list(swept), [nanoseconds_per_step(run) for run in swept.values()], marker="o", label="--volume")
    axes.axhline(nanoseconds_per_step(default), color="grey", linestyle="--", label=f"default, {default.tile}")
    axes.set(title="cube3d", xlabel="Steps per tile", ylabel="Nanoseconds per step")
    axes.grid(alpha=0.3)
    axes.legend()
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": "cube3d"}):
        figure.savefig(path, format="svg", metadata={"Date": None})


def volume_sweep(bench: Bench, plot_path: Path) -> str:
    """Small tiles get a smaller cube, or they would take minutes."""
    sides = {volume: bench.size(min(LARGEST_SIDE, round((MOST_TILES * volume) ** (1 / 3)))) for volume in VOLUMES}
    swept = {volume: measure(bench, side, ["--volume", str(volume)]) for volume, side in sides.items()}
    default = measure(bench, bench.size(LARGEST_SIDE), [])
    plot(swept, default, plot_path)

    runs = [(f"{volume:,}", sides[volume], run) for volume, run in swept.items()]
    runs.append(("default", bench.size(LARGEST_SIDE), default))
    return markdown_table(
        ["Volume", "N", "Tile", "Tiles", "Nanoseconds per step"],
        (
            [volume, str(side), run.tile, f"{run.super_steps:,}", f"{nanoseconds_per_step(run):.3g}"]
            for volume, side, run in runs
        ),
    )
