"""cncc beside its rivals, and against itself on a longer run."""

from pathlib import Path

from bench import Bench, Measurement, markdown_table
from workloads import RACES, RIVALS, SQUARE, Race


def race_row(bench: Bench, race: Race) -> list[str]:
    sizes = [bench.size(size) for size in race.sizes]
    name = Path(race.graph).name
    job = bench.prepare(race.graph, race.problem, sizes)
    ours: list[Measurement] = []
    theirs: dict[str, list[float]] = {rival: [] for rival in race.rivals}
    for _ in range(bench.rounds):  # In turns, so that a slow spell of the machine falls on all.
        ours.append(job.run(race.options, race.ranks))
        for rival, runs in theirs.items():
            runs.append(bench.rival(rival, race.kernel or name, sizes, job))

    best = min(ours)
    title = [name, *race.options]
    if race.kernel:
        title.append(f"against {race.kernel}")
    if race.ranks > 1:
        title.append(f"on {race.ranks} ranks")
    return [
        " ".join(title),
        ", ".join(f"{letter} = {size}" for letter, size in zip("NT", sizes, strict=False)),
        f"{best.seconds:.3f}",
        f"{max(run.mebibytes for run in ours):.0f}",
        *(f"{min(theirs[rival]) / best.seconds:.2f}" if rival in theirs else "" for rival in RIVALS),
    ]


def races(bench: Bench) -> str:
    """A ratio is the rival's best time over cncc's, so above 1 cncc is faster."""
    return markdown_table(["Graph", "Sizes", "Seconds", "MiB", *RIVALS.values()], (race_row(bench, r) for r in RACES))


def long_run(bench: Bench) -> str:
    """Ten times the time steps should take ten times the time, and no more memory."""
    n, shortest = bench.size(2000), bench.size(1000)
    runs = {}
    for steps in (shortest, 10 * shortest):
        job = bench.prepare("examples/heat2d", SQUARE, (n, steps))
        runs[steps] = min(job.run() for _ in range(bench.rounds))
    short, long = runs.values()
    rows = [[f"T = {steps}", f"{run.seconds:.3f}", f"{run.mebibytes:.0f}"] for steps, run in runs.items()]
    rows.append(["Ratio", f"{long.seconds / short.seconds:.2f}", f"{long.mebibytes / short.mebibytes:.2f}"])
    return markdown_table([f"heat2d, N = {n}", "Seconds", "MiB"], rows)
