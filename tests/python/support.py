"""What the tests of Python, the C interface and the file formats share."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("CNCC_BUILD", ROOT / "build"))
COMPILER = BUILD / "bin/cncc"
HEAT = ROOT / "examples/heat2d.cnc"
KINDS = Path(__file__).parent / "graphs/kinds.cnc"
HALVING = Path(__file__).parent / "graphs/halving.cnc"
MPIRUN = [os.environ.get("MPIRUN", "mpirun"), "--oversubscribe", "--bind-to", "none", "-n"]
BODY = np.dtype([("mass", "f8"), ("count", "i4")], align=True)

os.environ.update(
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    OMPI_MCA_oob_tcp_if_include="lo",
    OMPI_MCA_btl_tcp_if_include="lo",
)


def heated(grid: NDArray[Any], rounds: int) -> NDArray[np.float64]:
    """What heat2d.cnc computes, bit for bit."""
    u = np.array(grid, np.float64)
    for _ in range(rounds):
        p = np.pad(u, 1)
        u = 0.2 * (u + p[1:-1, :-2] + p[1:-1, 2:] + p[:-2, 1:-1] + p[2:, 1:-1])
    return u


def random_grid(*shape: int) -> NDArray[np.float64]:
    return np.random.default_rng(17).random(shape)


def kinds_inputs() -> dict[str, Any]:
    return {
        "grid": random_grid(3, 4),
        "counts": np.array([1, 2, 3], np.int32),
        "text": np.frombuffer(b"abc", np.int8),
        "bodies": np.array([(1.5, 2), (2.5, 3)], BODY),
        "cube": random_grid(2, 3, 4).astype(np.float32),
        "scalar": np.complex64(1 + 2j),
    }


class Test(unittest.TestCase):
    """Has a folder with an awkward name."""

    FOLDER_PREFIX = "l'été $x "

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix=self.FOLDER_PREFIX)))

    def assert_same(self, actual: Any, expected: Any) -> None:
        self.assertEqual(np.shape(actual), np.shape(expected))
        self.assertEqual(np.asarray(actual).tolist(), np.asarray(expected).tolist())

    def command(self, *words: object, status: int = 0) -> str:
        """Runs it in the folder, and returns all that it printed."""
        done = subprocess.run(
            list(map(str, words)),
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=500,
        )
        self.assertEqual(done.returncode, status, done.stdout)
        return done.stdout
