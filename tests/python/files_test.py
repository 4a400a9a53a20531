"""The files of --in and --out, against those that NumPy and h5py write and read. Arguments are as for unittest."""

import os
import unittest
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import h5py
import numpy as np
from support import COMPILER, HALVING, HEAT, KINDS, MPIRUN, Test, heated, kinds_inputs, random_grid

OUTPUTS = ["grid", "odd", "turned", "total", "text", "bodies", "cube", "scalar"]


class WithPrograms(Test):
    def setUp(self) -> None:
        super().setUp()
        for graph in (HEAT, KINDS):
            self.command(COMPILER, "build", graph, "-o", graph.stem)

    def assert_copies_every_kind(self, source: str, target: str, ranks: int, inputs: dict[str, Any]) -> None:
        """Both paths lack only an array's name."""
        words = [f"--in={name}={source}{name}" for name in inputs] + [f"--out={n}={target}{n}" for n in OUTPUTS]
        self.command(*(MPIRUN + [str(ranks)] if ranks > 1 else []), "./kinds", "turn=2j", *words)
        counts = inputs["counts"]
        expected = inputs | {"grid": 2 * inputs["grid"], "odd": counts % 2 == 1, "turned": 2j * counts}
        for name in OUTPUTS:
            with self.subTest(name, ranks=ranks):
                self.assert_same(self.read(target + name), counts.sum() if name == "total" else expected[name])

    def read(self, path: str) -> Any:
        file, name = path.split(":")
        if file.endswith(".h5"):
            with h5py.File(self.folder / file) as sets:
                return sets[name][()]
        with np.load(self.folder / file) as arrays:
            array = arrays[name]
        return array.view(kinds_inputs()["bodies"].dtype) if array.dtype.kind == "V" else array

    def assert_refused(self, words: str, *arguments: str, status: int = 1) -> None:
        """Checks too that no file has changed or appeared."""
        before = {path: path.read_bytes() for path in self.folder.iterdir()}
        self.assertIn(words, self.command("./heat2d", *arguments, status=status))
        self.assertTrue(before == {path: path.read_bytes() for path in self.folder.iterdir()})

    def assert_runs_take_turns(self, file: str) -> None:
        def run(n: int) -> str:
            return self.command("./heat2d", f"N={n}", "T=0", "--in=initial=random", f"--out=result={file}:n{n}")

        with ThreadPoolExecutor(8) as pool:
            list(pool.map(run, range(200, 208)))
        self.assertEqual([len(self.read(f"{file}:n{n}")) for n in range(200, 208)], list(range(200, 208)))
        self.assertEqual(sorted(os.listdir(self.folder)), sorted([file, "heat2d", "kinds"]))


class Npz(WithPrograms):
    def test_every_kind_compressed_or_not(self) -> None:
        for ranks, save in ((1, np.savez), (2, np.savez_compressed)):
            save(self.folder / "in.npz", **kinds_inputs())
            self.assert_copies_every_kind("in.npz:", f"out{ranks}.npz:", ranks, kinds_inputs())

    def test_other_arrays_are_kept(self) -> None:
        grid = np.asfortranarray(random_grid(5, 5))
        np.savez_compressed(self.folder / "a.npz", u=grid, other=[1, 2])
        self.command("./heat2d", "T=2", "--in=initial=a.npz:u", "--out=result=a.npz:u")
        self.assert_same(self.read("a.npz:u"), heated(grid, 2))
        self.assert_same(self.read("a.npz:other"), [1, 2])

    def test_a_lone_array_needs_no_name(self) -> None:
        self.command("./heat2d", "N=0", "--in=initial=random", "--out=result=a.npz")
        self.assertEqual(self.read("a.npz:result").shape, (0, 0))
        self.assertEqual(self.command("./heat2d", "--in=initial=a.npz"), "result = []\n")

    def test_runs_take_turns(self) -> None:
        self.assert_runs_take_turns("sweep.npz")

    def test_faults(self) -> None:
        np.savez(self.folder / "a.npz", first=np.ones((30, 30)), second=[1])
        whole = (self.folder / "a.npz").read_bytes()
        (self.folder / "damaged.npz").write_bytes(whole[:999] + b"x" + whole[1000:])
        (self.folder / "short.npz").write_bytes(whole[:999])
        self.assert_refused("'a.npz' holds first, second; name one, as in a.npz:first", "--in=initial=a.npz")
        self.assert_refused("did you mean 'first'?", "--in=initial=a.npz:frist")
        self.assert_refused("CRC error", "--in=initial=damaged.npz:first")
        self.assert_refused(
            "cannot write 'short.npz' as a .npz", "--in=initial=a.npz:first", "--out=result=short.npz:x"
        )
        self.assert_refused("would overwrite the input", "--in=initial=a.npz:first", "--stats=a.npz", status=2)


class Text(WithPrograms):
    def test_numpy_reads_what_is_written_and_the_other_way_round(self) -> None:
        grid = random_grid(6, 6) * 1e-7
        for ranks, name, separator in ((1, "u.csv", ","), (2, "u.txt", " ")):
            np.savetxt(self.folder / name, grid, delimiter=separator, header="a grid")
            self.command(
                COMPILER, "run", HEAT, f"--ranks={ranks}", "T=1", f"--in=initial={name}", f"--out=result={name}"
            )
            self.assert_same(np.loadtxt(self.folder / name, delimiter=separator), heated(grid, 1))

    def test_bytes_under_a_plain_name_stay_as_they_were(self) -> None:
        np.savez(self.folder / "in.npz", **kinds_inputs())
        (self.folder / "a.csv").write_text("1,2\n")
        others = [f"--in={name}=in.npz:{name}" for name in kinds_inputs() if name != "text"]
        self.command("./kinds", *others, "--in=text=a.csv", "--out=text=b.txt", "--out=turned=z.csv")
        self.assertEqual(np.load(self.folder / "b.txt").tobytes(), b"1,2\n")
        self.assert_same(np.loadtxt(self.folder / "z.csv", complex), [1, 2, 3])
        self.assertIn(
            "array of 3 axes", self.command("./kinds", *others, "--in=text=a.csv", "--out=cube=c.csv", status=1)
        )

    def test_an_output_has_the_shape_at_which_the_run_stopped(self) -> None:
        (self.folder / "u.txt").write_text("4 1\n")
        for ranks in (1, 2):
            self.command(COMPILER, "run", HALVING, f"--ranks={ranks}", "--in=start=u.txt", "--out=history=h.csv")
            self.assertEqual((self.folder / "h.csv").read_text(), "4,2,1,0.5\n1,0.5,0.25,0.125\n")

    def test_verify_writes_these_formats_too(self) -> None:
        (self.folder / "u.csv").write_text("5\n")
        self.command(COMPILER, "verify", HEAT, "T=1", "--in=initial=u.csv", "--out=result=u.csv")
        self.assertEqual((self.folder / "u.csv").read_text(), "1\n")


class Hdf5(WithPrograms):
    def test_every_kind(self) -> None:
        inputs = kinds_inputs()
        inputs.update(grid=random_grid(37, 41), cube=random_grid(9, 10, 11).astype(np.float32))
        for ranks in (1, 3):
            with h5py.File(self.folder / "in.h5", "w") as file:
                for name, array in inputs.items():
                    packed = {"compression": "gzip", "shuffle": True, "chunks": (2,) * array.ndim}
                    swapped = array.astype(array.dtype.newbyteorder()) if name in ("grid", "bodies") else array
                    file.create_dataset(f"a/b/{name}", data=swapped, **(packed if ranks > 1 and array.ndim else {}))
            self.assert_copies_every_kind("in.h5:/a/b/", f"out{ranks}.h5:/ré sultat/", ranks, inputs)

    def test_each_rank_finds_its_part_in_any_placement(self) -> None:
        grid = random_grid(1100, 1100).astype(np.float32)
        with h5py.File(self.folder / "a.nc", "w") as file:
            file.create_dataset("u", data=grid, chunks=(100, 300))
        for place in ("*,block,block", "*,*,cyclic"):
            words = ["T=1", "--tile=1x90x70", f"--place=relax={place}", "--in=initial=a.nc:u", "--out=result=r.npy"]
            self.command(*MPIRUN, 4, "./heat2d", *words)
            self.assertTrue(np.array_equal(np.load(self.folder / "r.npy"), heated(grid, 1)))

    def test_the_rest_of_a_file_is_kept(self) -> None:
        grid = random_grid(5, 5)
        with h5py.File(self.folder / "a.h5", "w") as file:
            file.attrs["title"] = "mine"
            file["x"], file["old"] = np.arange(5), [1, 2]
            file["x"].make_scale()
            file.create_dataset("u", data=grid, compression="gzip").dims[0].attach_scale(file["x"])
        for name in ("old", "new/set", "u"):
            self.command("./heat2d", "T=1", "--in=initial=a.h5:/u", f"--out=result=a.h5:{name}")
            self.assert_same(self.read(f"a.h5:{name}"), heated(grid, 1))
        with h5py.File(self.folder / "a.h5") as file:
            self.assertEqual((file.attrs["title"], file["u"].compression), ("mine", "gzip"))
            self.assert_same(file["u"].dims[0][0], np.arange(5))

    def test_runs_take_turns(self) -> None:
        self.assert_runs_take_turns("sweep.h5")

    def test_faults_in_reading(self) -> None:
        with h5py.File(self.folder / "a.h5", "w") as file:
            file["grid/u"], file["words"], file["packed"], file["big"] = [[1]], [["a"]], [[1]], [[2**53 + 1]]
            file["packed"].attrs["scale_factor"] = 0.01
            file.create_dataset("lzf", data=np.ones((50, 50)), compression="lzf")
        (self.folder / "classic.nc").write_bytes(b"CDF\x01" + bytes(28))
        (self.folder / "short.h5").write_bytes((self.folder / "a.h5").read_bytes()[:900])
        for path, words in {
            "a.h5": "holds /big, /grid/u, /lzf, /packed, /words; name one",
            "a.h5:/grid": "has no array '/grid'",
            "a.h5:/words": "its elements are not numbers",
            "a.h5:/packed": "scale_factor",
            "a.h5:/big": "9007199254740993 at [0, 0]",
            "a.h5:/lzf": "required filter 'lzf'",
            "absent.h5:/u": "No such file",
            "classic.nc:u": "classic NetCDF",
            "short.h5:u": "truncated",
        }.items():
            with self.subTest(path):
                self.assert_refused(words, f"--in=initial={path}")

    def test_faults_in_writing_are_found_before_the_run(self) -> None:
        with h5py.File(self.folder / "a.h5", "w") as file:
            file["grid/u"], file["far"] = [[1]], h5py.ExternalLink("b.h5", "/")
            file["grid/u"].attrs["units"] = "K"
        (self.folder / "notes.h5").write_text("not HDF5")
        endless = ["N=500", "T=1000000000", "--in=initial=random"]
        for path, words in {
            "a.h5:/grid": "/grid exists, and is not a set",
            "a.h5:/grid/u/v": "/grid/u exists, and is not a group",
            "a.h5:/grid/u": "would lose its attributes",
            "a.h5:/far/u": "/far is a link",
            "notes.h5:u": "it is not an HDF5 file",
        }.items():
            with self.subTest(path):
                self.assert_refused(words, *endless, f"--out=result={path}")
        with h5py.File(self.folder / "a.h5", "r+"):
            self.assert_refused("another program has it open", *endless, "--out=result=a.h5:/v")


class WithoutHdf5(WithPrograms):
    def test_its_absence_is_explained(self) -> None:
        self.assert_refused("cncc was built without it", "--in=initial=a.h5:/u")
        self.assert_refused("cncc was built without it", "N=1", "--in=initial=random", "--out=result=a.h5:/u")


if __name__ == "__main__":
    unittest.main()
