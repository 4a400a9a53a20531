"""The tables of docs/distributed.md."""

import json
import math
import os

from bench import CORES, ROOT, Bench, launcher, markdown_table, output_of

# The graph, its input, its sizes and any options.
PREDICTED: list[tuple[str, str, dict[str, int], list[str]]] = [
    ("examples/heat2d", "initial", {"N": 4000, "T": 100}, []),
    ("stdlib/stencil/heat3d", "initial", {"X": 256, "Y": 256, "Z": 256, "T": 50}, []),
    ("examples/seidel2d", "initial", {"N": 2000, "T": 50}, []),
    ("tests/benchmarks/transpose", "table", {"N": 4000}, []),
    ("tests/benchmarks/transpose", "table", {"N": 1500}, ["--tile", "5"]),
]


def calibrate(bench: Bench) -> None:
    """Into a file of its own, which the later tables use too."""
    path = bench.scratch / "calibration.json"
    os.environ["CNCC_CALIBRATION"] = str(path)
    if not path.exists():
        output_of([bench.build / "bin/cncc", "calibrate", "--ranks", CORES])


def predictions(bench: Bench) -> str:
    """What `explain` predicts, beside the best run."""
    cncc, program, statistics = bench.build / "bin/cncc", bench.scratch / "program", bench.scratch / "stats.json"
    calibrate(bench)
    rows = []
    for graph, array, sizes, options in PREDICTED:
        output_of([cncc, "build", ROOT / f"{graph}.cnc", "-o", program])
        given = [f"{name}={bench.size(size)}" for name, size in sizes.items()]
        command = [program, *given, *options, "--threads", 1, "--in", f"{array}=random"]
        row = [" ".join([graph.rsplit("/")[-1], *given, *options])]
        for ranks in (1, CORES):
            predicted = json.loads(output_of([*command, "--json", "--ranks", ranks]))["predicted_seconds"]
            measured = math.inf
            for _ in range(bench.rounds):
                output_of([*launcher(ranks), *command, "--stats", statistics])
                measured = min(measured, json.loads(statistics.read_text())["seconds"])
            row += [f"{predicted:.3f}", f"{measured:.3f}"]
        rows.append(row)
    titles = [f"{kind}, {ranks}" for ranks in ("1 rank", f"{CORES} ranks") for kind in ("Predicted", "Measured")]
    return markdown_table(["Seconds", *titles], rows)


def set_up(bench: Bench) -> str:
    return output_of([bench.program("setup"), bench.size(4000), bench.rounds]).strip()
