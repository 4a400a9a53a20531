#!/usr/bin/env python3
"""Races five kernels in NumPy, Numba and cncc, and prints the tables of docs/python-tutorial.md.

Needs PYTHONPATH=build/python, and a recent Numba: Debian 12's runs these loops several times more slowly.
"""

import math
import os
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray

import cncc

Array = NDArray[Any]
GRAPHS = Path(__file__).parent / "everyday"
ROUNDS = 100


def heat_numpy(initial: Array) -> Array:
    u = np.pad(initial, 1)
    for _ in range(ROUNDS):
        c = u[1:-1, 1:-1]
        c += 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * c)
    return u[1:-1, 1:-1]


def heat_loops(initial: Array) -> Array:
    rows, columns = initial.shape
    u, v = np.zeros((rows + 2, columns + 2)), np.zeros((rows + 2, columns + 2))
    u[1:-1, 1:-1] = initial
    for _ in range(ROUNDS):
        for i in numba.prange(rows):
            above, row, below, new = u[i], u[i + 1], u[i + 2], v[i + 1]
            for j in range(columns):
                c = row[j + 1]
                new[j + 1] = c + 0.2 * (above[j + 1] + below[j + 1] + row[j] + row[j + 2] - 4 * c)
        u, v = v, u
    return u[1:-1, 1:-1]


def life_numpy(start: Array) -> Array:
    u = np.pad(start, 1)
    for _ in range(ROUNDS):
        rows = u[:-2] + u[1:-1] + u[2:]
        count = rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]
        u[1:-1, 1:-1] = (count == 3) | ((count == 4) & (u[1:-1, 1:-1] != 0))
    return u[1:-1, 1:-1]


def life_loops(start: Array) -> Array:
    rows, columns = start.shape
    u, v = np.zeros((rows + 2, columns + 2), np.uint8), np.zeros((rows + 2, columns + 2), np.uint8)
    u[1:-1, 1:-1] = start
    for _ in range(ROUNDS):
        for i in numba.prange(rows):
            a, b, c, new = u[i], u[i + 1], u[i + 2], v[i + 1]
            for j in range(columns):
                count = np.uint8(a[j] + a[j + 1] + a[j + 2] + b[j] + b[j + 1] + b[j + 2] + c[j] + c[j + 1] + c[j + 2])
                new[j + 1] = (count == 3) | ((count == 4) & (b[j + 1] != 0))
        u, v = v, u
    return u[1:-1, 1:-1]


def nbody_numpy(bodies: Array) -> Array:
    pull = np.empty((len(bodies), 3))
    places, masses = bodies[:, :3].T.copy(), bodies[:, 3].copy()
    for i, body in enumerate(bodies):
        apart = places - body[:3, None]
        square = (apart * apart).sum(axis=0) + 1e-4
        pull[i] = apart @ (masses / (square * np.sqrt(square)))
    return pull


def nbody_loops(bodies: Array) -> Array:
    pull = np.empty((len(bodies), 3))
    for i in numba.prange(len(bodies)):
        x = y = z = 0.0
        for j in range(len(bodies)):
            dx, dy, dz = bodies[j, 0] - bodies[i, 0], bodies[j, 1] - bodies[i, 1], bodies[j, 2] - bodies[i, 2]
            square = dx * dx + dy * dy + dz * dz + 1e-4
            scale = bodies[j, 3] / (square * math.sqrt(square))
            x, y, z = x + dx * scale, y + dy * scale, z + dz * scale
        pull[i, 0], pull[i, 1], pull[i, 2] = x, y, z
    return pull


def edit_numpy(a: Array, b: Array) -> Any:
    steps = np.arange(len(b) + 1, dtype=np.int32)
    row = steps.copy()
    for i, letter in enumerate(a):
        row[1:] = np.minimum(row[1:] + 1, row[:-1] + (b != letter))
        row[0] = i + 1
        row = np.minimum.accumulate(row - steps) + steps
    return row[-1]


def edit_loops(a: Array, b: Array) -> Any:
    row = np.arange(len(b) + 1).astype(np.int32)
    for i in range(len(a)):
        diagonal, left = i, i + 1
        for j in range(len(b)):
            up = row[j + 1]
            left = row[j + 1] = min(min(up, left) + 1, diagonal + (a[i] != b[j]))
            diagonal = up
    return row[-1]


def softmax_numpy(score: Array) -> Any:
    weight = np.exp(score - score.max(axis=1, keepdims=True))
    weight /= weight.sum(axis=1, keepdims=True)
    return weight


def softmax_loops(score: Array) -> Array:
    chance = np.empty_like(score)
    for r in numba.prange(len(score)):
        top, total = score[r].max(), np.float32(0)
        for c in range(score.shape[1]):
            chance[r, c] = math.exp(score[r, c] - top)
            total += chance[r, c]
        for c in range(score.shape[1]):
            chance[r, c] /= total
    return chance


@dataclass
class Kernel:
    title: str
    graph: Path | str
    inputs: dict[str, Array]
    with_numpy: Callable[..., Any]
    with_loops: Callable[..., Any]
    parameters: dict[str, int]
    parallel: bool = True


def kernels() -> list[Kernel]:
    random = np.random.default_rng(1)
    grid = {"initial": random.random((1000, 1000))}
    cells = {"start": random.integers(0, 2, (2000, 2000), np.uint8)}
    bodies = {"bodies": random.random((8000, 4))}
    texts = {name: random.integers(0, 4, 10_000, np.uint8) for name in "ab"}
    scores = {"score": random.random((4000, 4000), np.float32)}
    rounds = {"T": ROUNDS}
    return [
        Kernel("Heat, 1000 × 1000 × 100 steps", "stencil/heat2d.cnc", grid, heat_numpy, heat_loops, rounds),
        Kernel("Life, 2000 × 2000 × 100 steps", GRAPHS / "life.cnc", cells, life_numpy, life_loops, rounds),
        Kernel("Gravity of 8,000 bodies", GRAPHS / "nbody.cnc", bodies, nbody_numpy, nbody_loops, {}),
        Kernel("Edit distance, 10,000 × 10,000", "sequence/edit.cnc", texts, edit_numpy, edit_loops, {}, False),
        Kernel("Softmax, 4000 × 4000", GRAPHS / "strangers/softmax.cnc", scores, softmax_numpy, softmax_loops, {}),
    ]


def timed(work: Callable[[], Any]) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def race(kernel: Kernel) -> str:
    def run(graph: cncc.Graph) -> Any:
        (output,) = graph(kernel.inputs, **kernel.parameters).values()
        return output

    with_numpy = partial(kernel.with_numpy, **kernel.inputs)
    with_numba = partial(numba.njit(parallel=kernel.parallel, error_model="numpy")(kernel.with_loops), **kernel.inputs)
    numba_first, from_numba = timed(with_numba)
    cncc_first, from_cncc = timed(lambda: run(cncc.load(kernel.graph)))
    cncc_cached, _ = timed(lambda: run(cncc.load(kernel.graph)))
    expected = with_numpy()
    for result in (from_numba, from_cncc):
        np.testing.assert_allclose(result, expected, rtol=1e-4)

    best = []
    for work in (with_numpy, with_numba, partial(run, cncc.load(kernel.graph))):
        time.sleep(0.1)  # The last rival's threads spin for a while.
        best.append(min(timed(work)[0] for _ in range(5)))
    times = [f"{1e3 * seconds:,.1f}" for seconds in best] + [f"{s:.2f}" for s in (numba_first, cncc_first, cncc_cached)]
    return f"| {kernel.title} | {' | '.join(times)} |"


def main() -> None:
    print(f"NumPy {np.__version__}, Numba {numba.__version__}, {len(os.sched_getaffinity(0))} cores\n")
    print("| Kernel | NumPy, ms | Numba, ms | cncc, ms | Numba's first call, s | cncc's first, s | From its cache, s |")
    print("|---|---|---|---|---|---|---|")
    numba.njit(lambda: 0)()  # Starting Numba is no part of the first kernel's time.
    with tempfile.TemporaryDirectory() as os.environ["CNCC_CACHE"]:
        for kernel in kernels():
            print(race(kernel), flush=True)
        call = partial(cncc.load("stencil/heat2d.cnc"), initial=np.ones((4, 4)))
    for rounds in (1, ROUNDS):
        seconds = sorted(timeit.repeat(partial(call, T=rounds), number=500, repeat=11))[5] / 500
        print(f"\nA repeated call of heat on 4 × 4 cells, T = {rounds}: {1e6 * seconds:.0f} µs")


if __name__ == "__main__":
    main()
