"""Arrays that are spread over the ranks of a communicator."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._error import Error


@dataclass(frozen=True)
class BlockCyclic:
    """Deals blocks of an array in turn to a grid of ranks, which are numbered with the last axis fastest.

    `BlockCyclic(blocks=(64, 64), grid=(2, 3))` spreads a matrix over ranks 0 to 5.
    """

    blocks: tuple[int, ...]
    grid: tuple[int, ...]

    def __post_init__(self) -> None:
        object.__setattr__(self, "blocks", tuple(self.blocks))
        object.__setattr__(self, "grid", tuple(self.grid))
        if len(self.blocks) != len(self.grid) or min(self.blocks + self.grid, default=1) < 1:
            raise Error(f"{self} needs one positive block size and one positive number of ranks for each axis")

    def cells(self, shape: tuple[int, ...], rank: int) -> tuple[NDArray[np.intp], ...]:
        """An index of the cells that a rank holds: `whole[layout.cells(whole.shape, rank)]` is its share."""
        if len(shape) != len(self.grid):
            raise Error(f"{self} does not suit an array of shape {shape}")
        if rank >= math.prod(self.grid):
            return np.ix_(*(np.arange(0) for _ in shape))
        axes = zip(shape, self.blocks, self.grid, np.unravel_index(rank, self.grid), strict=True)
        return np.ix_(*(np.flatnonzero(np.arange(n) // block % ranks == place) for n, block, ranks, place in axes))

    def local_shape(self, shape: tuple[int, ...], rank: int) -> tuple[int, ...]:
        return tuple(indices.size for indices in self.cells(shape, rank))


@dataclass(frozen=True, eq=False)
class Distributed:
    """This rank's cells of an array whose whole shape is `shape`. In Fortran order they need one copy less."""

    local: NDArray[Any]
    shape: tuple[int, ...]
    layout: BlockCyclic

    def __post_init__(self) -> None:
        object.__setattr__(self, "shape", tuple(self.shape))
