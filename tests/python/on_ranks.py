"""Calls with a communicator. module_test.py starts this on three ranks."""

from collections.abc import Callable

import numpy as np
from mpi4py import MPI
from support import HALVING, HEAT, KINDS, heated, kinds_inputs, random_grid

import cncc

world = MPI.COMM_WORLD
heat = cncc.load(HEAT).using(communicator=world, threads=1)
grid = random_grid(23, 23)


def fails_everywhere(words: str, call: Callable[[], object]) -> None:
    try:
        call()
    except cncc.Error as error:
        assert words in str(error), error
    else:
        raise AssertionError(f"no error about {words}")


def whole_arrays() -> None:
    for _ in range(2):
        out = heat.using(tile=4)(initial=grid.T if world.rank == 0 else None, T=5)
        assert np.array_equal(out["result"], heated(grid.T, 5)) if world.rank == 0 else out["result"] is None
        assert (out.stats["steps"], len(out.stats["ranks"]), out.sizes["N"]) == (23 * 23 * 5, 3, 23)


def distributed_arrays() -> None:
    rows, pair = cncc.BlockCyclic((4, 23), (3, 1)), cncc.BlockCyclic((5, 2), (1, 2))
    given = cncc.Distributed(grid[rows.cells(grid.shape, world.rank)], grid.shape, rows)
    for share in (np.zeros(pair.local_shape(grid.shape, world.rank), order=order) for order in ("C", "F")):  # type: ignore
        heat.into(result=cncc.Distributed(share, grid.shape, pair))(initial=given, T=4)
        assert np.array_equal(share, heated(grid, 4)[pair.cells(grid.shape, world.rank)])
    gathered = heat(initial=given, T=1)["result"]
    assert world.rank > 0 or np.array_equal(gathered, heated(grid, 1))
    short = cncc.Distributed(given.local[1:] if world.rank == 2 else given.local, grid.shape, rows)
    fails_everywhere(
        "rank 2 gives cells of shape (6, 23), but its share has shape (7, 23)", lambda: heat(initial=short)
    )


def faults_of_one_rank() -> None:
    fails_everywhere("must be a number", lambda: heat(initial=grid, T="x" if world.rank == 1 else 1))
    fails_everywhere("different parameters", lambda: heat(initial=grid, T=world.rank))
    fails_everywhere("is missing", lambda: heat(initial=grid if world.rank else None))
    kinds = cncc.load(KINDS).using(communicator=world)
    fails_everywhere("cannot hold", lambda: kinds(**kinds_inputs() | {"counts": [0.5]}))
    fails_everywhere("unlucky", lambda: kinds(**kinds_inputs() | {"counts": [1, 2, -13]}))


def a_stop() -> None:
    halving = cncc.load(HALVING).using(communicator=world)
    start = np.arange(1.0, 9)
    history = np.outer(start, 0.5 ** np.arange(5))
    out = halving(start=start)
    assert out.sizes["T"] == 4 and (world.rank > 0 or np.array_equal(out["history"], history))
    columns = cncc.BlockCyclic((8, 2), (1, 3))
    room = cncc.Distributed(np.zeros(columns.local_shape((8, 20), world.rank)), (8, 20), columns)
    filled = halving.into(history=room)(start=start)["history"]
    assert filled.shape == (8, 5) and np.array_equal(filled.local, history[columns.cells((8, 5), world.rank)])


def part_of_the_ranks() -> None:
    part = world.Split(world.rank // 2)
    result = heat.using(communicator=part)(initial=grid, T=2)["result"]
    assert part.rank > 0 or np.array_equal(result, heated(grid, 2))


try:
    for check in (whole_arrays, distributed_arrays, faults_of_one_rank, a_stop, part_of_the_ranks):
        check()
except BaseException as error:
    print(f"rank {world.rank}: {check.__name__}: {error!r}", flush=True)
    world.Abort(1)
world.Barrier()
if world.rank == 0:
    print(world.size, "ranks agree")
