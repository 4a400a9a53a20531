"""What is raced: each graph's sizes, its inputs, its output, and its rivals."""

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array = NDArray[Any]


def noise(shape: tuple[int, ...], scale: float = 1, seed: int = 1, dtype: DTypeLike = np.float64) -> Array:
    """The values of `noise` in rivals/rival.hpp: std::minstd_rand, doubled in length until it is long enough."""
    multiplier, modulus, count = 48271, 2**31 - 1, math.prod(shape)
    state = np.array([multiplier * seed % modulus])
    while state.size < count:
        state = np.concatenate([state, state * pow(multiplier, state.size, modulus) % modulus])
    values: Array = (scale * (state[:count] % 1024) / 1024).astype(dtype).reshape(shape)
    return values


@dataclasses.dataclass(frozen=True)
class Problem:
    """The inputs for a size N, and the output that is compared."""

    inputs: Callable[[int], dict[str, Array]]
    output: str


def factorisation(output: str) -> Problem:
    return Problem(lambda n: {"A": noise((n, n)) + n * np.eye(n)}, output)


SQUARE = Problem(lambda n: {"initial": noise((n, n))}, "result")
CUBE = Problem(lambda n: {"initial": noise((n, n, n))}, "result")
STRINGS = Problem(lambda n: {"a": noise((n,), 4, 1, np.uint8), "b": noise((n,), 4, 2, np.uint8)}, "distance")
CORNER = Problem(lambda _: {}, "corner")
PRODUCT = Problem(lambda n: {"A": noise((n, n)), "B": noise((n, n), seed=2)}, "C")
PATHS = Problem(lambda n: {"weights": noise((n, n), 1e6, dtype=np.int32)}, "distances")

# The programs in rivals/, with their column titles.
RIVALS = {"loops": "Plain loops", "by_hand": "Tuned by hand", "blas": "OpenBLAS"}


@dataclasses.dataclass(frozen=True)
class Race:
    graph: str  # From the root of the tree, without .cnc.
    problem: Problem
    sizes: tuple[int, ...]  # N, or N and T.
    rivals: tuple[str, ...]
    kernel: str = ""  # The rivals' name for it, if not the graph's.
    options: tuple[str, ...] = ()
    ranks: int = 1


RACES = [
    Race("examples/heat2d", SQUARE, (4000, 100), ("loops", "by_hand")),
    Race("stdlib/stencil/heat3d", CUBE, (256, 50), ("loops",)),
    Race("examples/seidel2d", SQUARE, (2000, 50), ("loops", "by_hand")),
    Race("stdlib/sequence/edit", STRINGS, (40000,), ("loops", "by_hand")),
    Race("examples/cube3d", CORNER, (1500,), ("loops",)),
    Race("examples/cube3d", CORNER, (100,), ("loops",), kernel="cube3d_tasks", options=("--volume", "1")),
    Race("stdlib/linalg/gemm", PRODUCT, (2000,), ("loops", "blas")),
    Race("stdlib/linalg/lu", factorisation("LU"), (2000,), ("loops", "blas")),
    Race("stdlib/linalg/cholesky", factorisation("L"), (2000,), ("blas",)),
    Race("examples/floyd", PATHS, (2000,), ("loops",)),
    Race("examples/heat2d", SQUARE, (4000, 100), ("loops", "by_hand"), ranks=2),
    Race("stdlib/sequence/edit", STRINGS, (40000,), ("loops", "by_hand"), ranks=2),
]
