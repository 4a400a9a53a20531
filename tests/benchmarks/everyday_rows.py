"""The everyday kernels: each graph's sizes, inputs and outputs, in the order that its plain loops take them."""

import dataclasses
from collections.abc import Callable
from pathlib import Path

import numpy as np
from bench import ROOT
from numpy.typing import DTypeLike
from workloads import Array

FOLDER = Path(__file__).resolve().parent / "everyday"

Arrays = dict[str, Array]


class Draw:
    """Random arrays. Each row has its own, so its inputs do not depend on which other rows run."""

    def __init__(self) -> None:
        self.random = np.random.default_rng(1)

    def real(self, *shape: int) -> Array:
        return self.random.random(shape)

    def single(self, *shape: int) -> Array:
        return self.random.random(shape, np.float32)

    def whole(self, limit: int, *shape: int, dtype: DTypeLike = np.uint8) -> Array:
        return self.random.integers(0, limit, shape).astype(dtype)


@dataclasses.dataclass(frozen=True)
class Row:
    name: str  # Of the graph and of its loops.
    full: str  # The sizes, as on a command line.
    small: str
    inputs: Callable[..., Arrays]  # From a Draw and the sizes.
    outputs: str
    tolerance: float = 0  # Relative to an output's largest value. Only for sums that the loops take in another order.
    folder: Path = FOLDER

    @property
    def graph(self) -> Path:
        return self.folder / f"{self.name}.cnc"

    def sizes(self, small: bool) -> dict[str, int]:
        words = (self.small if small else self.full).split()
        return {name: int(value) for name, value in (word.split("=") for word in words)}


def square(draw: Draw, N: int, T: int) -> Arrays:
    return {"initial": draw.real(N, N)}


def strings(draw: Draw, N: int, M: int) -> Arrays:
    return {"a": draw.whole(4, N), "b": draw.whole(4, M)}


def waves(draw: Draw, N: int, T: int) -> Arrays:
    return {"start": draw.single(2, N, N, N), "courant": 0.05 * draw.single(N, N, N)}


def layer(draw: Draw, K: int, C: int, H: int, W: int) -> Arrays:
    return {"image": draw.single(C, H, W), "filter": draw.single(K, C, 3, 3) - 0.5}


def things(draw: Draw, N: int, C: int) -> Arrays:
    return {"weight": 1 + draw.whole(2000, N, dtype=np.int32), "value": draw.whole(1000, N, dtype=np.int32)}


def survey(draw: Draw, H: int, W: int, T: int, S: int, R: int) -> Arrays:
    return {
        "courant": 0.1 + 0.1 * draw.single(H, W),
        "wavelet": draw.single(S, T),
        "source": draw.whole(min(H, W), S, 2, dtype=np.int64),
        "receiver": draw.whole(min(H, W), R, 2, dtype=np.int64),
    }


def signal(draw: Draw, H: int, L: int) -> Arrays:
    return {"signal": draw.real(2 * H) + 1j * draw.real(2 * H), "root": np.exp(-1j * np.pi * np.arange(H) / H)}


def links(draw: Draw, N: int, E: int, T: int) -> Arrays:
    first = np.sort(np.r_[0, draw.whole(E, N - 1, dtype=np.int32), E]).astype(np.int32)
    return {"first": first, "from": draw.whole(N, E, dtype=np.int32), "share": draw.real(E) * N / E}


def charges(draw: Draw, Z: int, Y: int, X: int, T: int) -> Arrays:
    return {"guess": draw.single(Z, Y, X), "rho": draw.single(Z, Y, X)}


def chemicals(draw: Draw, H: int, W: int, T: int) -> Arrays:
    return {"start": (0.5 * draw.single(H, 2 * W)).view([("u", np.float32), ("v", np.float32)])}


def photograph(draw: Draw, H: int, W: int) -> Arrays:
    return {"image": draw.whole(256, H, W), "weight": draw.single(7, 7)}


def factors(draw: Draw, M: int, K: int, N: int) -> Arrays:
    return {"A": draw.single(M, K), "B": draw.single(K, N)}


def cloud(draw: Draw, N: int, K: int, T: int) -> Arrays:
    return {"points": draw.real(N, 3), "seeds": draw.real(K, 3)}


def system(draw: Draw, N: int, T: int) -> Arrays:
    """The diagonal barely dominates, so the last round still changes the result."""
    return {"A": draw.real(N, N) + 0.55 * N * np.eye(N), "b": draw.real(N)}


REGULAR = [
    Row("redblack", "N=4000 T=30", "N=67 T=5", square, "result"),
    Row("life", "H=8000 W=8000 T=50", "H=45 W=131 T=5", lambda d, H, W, T: {"start": d.whole(2, H, W)}, "end"),
    Row("cg", "N=2000 T=50", "N=67 T=5", lambda d, N, T: {"b": d.real(N, N)}, "x", 1e-9),
    Row("watched", "N=4000 T=50", "N=67 T=5", square, "result change"),
    Row("acoustic", "N=256 T=40", "N=21 T=5", waves, "field"),
    Row("conv", "K=64 C=64 H=258 W=258", "K=5 C=6 H=19 W=37", layer, "active", 1e-4),
    Row("nbody", "N=20000", "N=301", lambda d, N: {"bodies": d.real(N, 4)}, "pull", 1e-10),
    Row("lbm", "H=1000 W=1000 T=40", "H=19 W=37 T=5", lambda d, H, W, T: {"start": 1 + d.real(H, W, 3, 3)}, "end"),
    Row("atax", "M=8000 N=8000", "M=67 N=301", lambda d, M, N: {"A": d.real(M, N), "x": d.real(N)}, "y", 1e-10),
    Row("power", "N=4000 T=40", "N=67 T=5", lambda d, N, T: {"A": d.real(N, N)}, "vector estimates", 1e-10),
    Row("nussinov", "N=2000", "N=67", lambda d, N: {"strand": d.whole(4, N)}, "table"),
    Row("sweeps", "N=3000 T=10", "N=67 T=3", square, "result"),
    Row("fdtd2d", "X=4000 Y=4000 T=50", "X=45 Y=67 T=5", lambda d, X, Y, T: {"initial": d.single(X, Y)}, "result"),
    Row("align", "N=20000 M=20000", "N=301 M=200", strings, "score"),
    Row("heat2d", "N=100 T=50000", "N=21 T=300", square, "result", folder=ROOT / "examples"),
]

# Their bodies compute indices from data.
IRREGULAR = [
    Row("histogram", "N=20000000", "N=3001", lambda d, N: {"text": d.whole(256, N)}, "count"),
    Row("knapsack", "N=2000 C=500000", "N=21 C=3001", things, "best"),
    Row("pivot", "N=1000", "N=37", lambda d, N: {"A": d.real(N, N)}, "LU pivots"),
    Row("seismic", "H=1500 W=1500 T=200 S=8 R=200", "H=21 W=37 T=30 S=3 R=5", survey, "trace", 1e-4),
    Row("fft", f"H={2**21} L=22", "H=256 L=9", signal, "spectrum", 1e-12),
    Row("pagerank", "N=1000000 E=10000000 T=20", "N=301 E=3001 T=5", links, "rank"),
]

# The kinds of REGULAR, in other dimensions, types and spellings.
STRANGERS = [
    Row("sor3d", "Z=200 Y=250 X=300 T=20", "Z=9 Y=14 X=37 T=4", charges, "phi"),
    Row("grayscott", "H=1800 W=2200 T=100", "H=21 W=67 T=5", chemicals, "end"),
    Row("window", "H=3000 W=4000", "H=21 W=67", photograph, "filtered"),
    Row("guitar", "N=2000 T=600000", "N=67 T=300", lambda d, N, T: {"pluck": d.real(N)}, "shape sound"),
    Row("matmul", "M=1600 K=1200 N=1800", "M=21 K=45 N=67", factors, "C", 1e-5),
    Row("softmax", "R=40000 C=2000", "R=21 C=301", lambda d, R, C: {"score": 4 * d.single(R, C)}, "chance", 1e-5),
    Row("kmeans", "N=1000000 K=8 T=20", "N=301 K=5 T=3", cloud, "centres", 1e-10),
    Row("bicgstab", "N=128 T=25", "N=13 T=3", lambda d, N, T: {"b": d.real(N, N, N)}, "x", 1e-6),
    Row("shallow", "H=1200 W=1600 T=80", "H=21 W=67 T=5", lambda d, H, W, T: {"start": 2 + d.real(H, W) / 9}, "h u v"),
    Row("d2q5", "H=1200 W=1600 T=100", "H=21 W=67 T=5", lambda d, H, W, T: {"start": d.single(5, H, W)}, "end"),
    Row("levenshtein", "N=14000 M=15000", "N=200 M=301", strings, "distances"),
    Row("diagonal", "N=3000 T=100", "N=67 T=5", system, "x", 1e-10),
]

# Each group's rows, and the source of their loops.
GROUPS = {
    "regular": (REGULAR, FOLDER / "loops.cpp"),
    "irregular": (IRREGULAR, FOLDER / "loops.cpp"),
    "strangers": (
        [dataclasses.replace(row, folder=FOLDER / "strangers") for row in STRANGERS],
        FOLDER / "strangers/loops.cpp",
    ),
}
