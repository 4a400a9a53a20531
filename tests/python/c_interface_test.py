"""`cncc build --shared`, from C and from Fortran. Arguments are as for unittest."""

import json
import os
import unittest
from pathlib import Path

import numpy as np
from support import BUILD, COMPILER, HEAT, KINDS, ROOT, Test, heated


class CInterface(Test):
    def setUp(self) -> None:
        super().setUp()
        self.command(COMPILER, "build", "--shared", HEAT, "-o", "libheat2d.so")
        row = heated(np.indices((100, 100))[0], 2)[10]
        self.expected = f"row 10 starts with {row[0]:.2f} and {row[1]:.2f}\n"

    def run_c(self, source: Path, *libraries: str) -> str:
        strict = ["-std=c99", "-pedantic", "-Wall", "-Werror", f"-I{BUILD}/include"]
        self.command(os.environ.get("CC", "cc"), *strict, source, "-L.", *libraries, "-Wl,-rpath,.")
        return self.command("./a.out")

    def test_c_example(self) -> None:
        self.assertEqual(self.run_c(ROOT / "examples/c/main.c", "-lheat2d"), self.expected)

    def test_fortran_example(self) -> None:
        sources = [BUILD / "include/cnc/library.f90", ROOT / "examples/fortran/main.f90"]
        self.command(os.environ.get("FC", "gfortran"), "-std=f2008", *sources, "-L.", "-lheat2d", "-Wl,-rpath,.")
        self.assertEqual(self.command("./a.out"), self.expected)

    def test_two_graphs_describe_themselves_and_refuse_wrong_calls(self) -> None:
        self.command(COMPILER, "build", "--shared", KINDS, "--name", "graph", "-o", "libkinds.so")
        heat, kinds, *answers = self.run_c(Path(__file__).parent / "wrong_calls.c", "-lheat2d", "-lkinds").split("\f")
        self.assertEqual(json.loads(heat)["sizes"][1], {"name": "T", "declared": "size", "type": "i8", "default": 100})
        self.assertEqual(json.loads(heat)["inputs"][0]["shape"], ["N", "N"])
        fields = json.loads(kinds)["inputs"][3]["fields"]
        self.assertEqual(fields, [{"type": "f8", "offset": 0}, {"type": "i4", "offset": 8}])
        self.assertEqual(
            answers,
            [
                "2 the call has version 99 of the C interface, and this library has version 1",
                "2 the input initial is missing",
                "2 the call counts 1 inputs, but does not list them",
                "2 the graph has no input 'intial'; did you mean 'initial'?",
                "1 input initial: the array's type double is not a number, a string of fixed length or a struct",
                '0 {"sizes":{"N":2,"T":100},"shapes":{"result":[2,2]}}',
                "1 input initial: its pointer is null on rank 0",
                "2 the output result is missing",
                "2 a communicator can be used only between MPI_Init and MPI_Finalize",
                "",
            ],
        )

    def test_a_name_must_suit_c(self) -> None:
        said = self.command(COMPILER, "build", "--shared", HEAT, "--name", "a;b", "-o", "x.so", status=2)
        self.assertIn("'a;b' cannot start the name of a C function", said)


if __name__ == "__main__":
    unittest.main()
