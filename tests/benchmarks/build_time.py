"""The time to build a long image pipeline, against that of heat2d."""

import math
import tempfile
import time
from pathlib import Path

from bench import ROOT, output_of

# The steps take these reads and bodies in turn. {last} is the latest image, and {earlier} is from two steps before.
FILTERS = [
    ("[row @ {last} : y, x-1..x+1] else 0", "(row(x-1) + 2 * row(x) + row(x+1)) / 4"),
    ("[column @ {last} : y-1..y+1, x] else 0", "(column(y-1) + 2 * column(y) + column(y+1)) / 4"),
    ("[soft @ {last} : y, x], [sharp @ {earlier} : y, x]", "sharp + 0.5f * (sharp - soft)"),
    ("[pixel @ {last} : y, x]", "std::clamp(1.1f * pixel - 0.05f, 0.0f, 1.0f)"),
    ("[pixel @ {last} : y, x], [right @ {last} : y, x+1] else 0", "std::max(pixel, right)"),
]


def pipeline(steps: int) -> str:
    lines = [
        "param H, W;",
        *(f"[float image{number} : y, x];" for number in range(steps + 1)),
        "env -> [image @ image0 : 0..<H, 0..<W];",
        f"env <- [result @ image{steps} : 0..<H, 0..<W];",
    ]
    for number in range(steps):
        pattern, value = FILTERS[number % len(FILTERS)]
        reads = pattern.format(last=f"image{number}", earlier=f"image{number - 2}")
        lines.append(
            f"(filter{number} : y, x) where 0 <= y < H, 0 <= x < W <- {reads}"
            f" -> [out @ image{number + 1} : y, x] {{ out = {value}; }}"
        )
    return "\n".join(lines) + "\n"


def seconds_to_build(cncc: Path, graph: Path) -> float:
    with tempfile.TemporaryDirectory() as empty:  # Or the cache would answer.
        start = time.perf_counter()
        output_of(["env", f"CNCC_CACHE={empty}", cncc, "build", graph, "-o", Path(empty) / "program"])
        return time.perf_counter() - start


def build_times(cncc: Path, scratch: Path, steps: int, rounds: int) -> tuple[float, float]:
    """The best seconds of the pipeline, and of heat2d."""
    graph = scratch / "pipeline.cnc"
    graph.write_text(pipeline(steps))
    long, short = math.inf, math.inf
    for _ in range(rounds):
        long = min(long, seconds_to_build(cncc, graph))
        short = min(short, seconds_to_build(cncc, ROOT / "examples/heat2d.cnc"))
    return long, short
