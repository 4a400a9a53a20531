"""`import cncc`, as its users meet it. Arguments are as for unittest."""

import json
import os
import pydoc
import resource
import signal
import sys
import threading
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
from support import BODY, HALVING, HEAT, KINDS, MPIRUN, Test, heated, kinds_inputs, random_grid

import cncc


class WithGraphs(Test):
    heat: cncc.Graph
    kinds: cncc.Graph

    @classmethod
    def setUpClass(cls) -> None:
        cls.heat = cncc.load(HEAT)
        cls.kinds = cncc.load(KINDS)

    def copied(self, **inputs: Any) -> cncc.Result:
        return self.kinds(**(kinds_inputs() | inputs))

    def assert_refused(self, words: str, **inputs: Any) -> None:
        with self.assertRaises(cncc.Error) as caught:
            self.copied(**inputs)
        self.assertIn(words, str(caught.exception))


class Arrays(WithGraphs):
    def test_outputs_come_by_name_with_their_types(self) -> None:
        out = self.copied(turn=0.1 - 2j)
        self.assertEqual(list(out), ["grid", "odd", "turned", "total", "text", "bodies", "cube", "scalar"])
        self.assert_same(out["odd"], [True, False, True])
        self.assert_same(out["turned"], (0.1 - 2j) * np.array([1.0, 2, 3]))
        self.assert_same(out["bodies"].view(BODY)["count"], [2, 3])
        self.assertEqual((out["total"], type(out["total"]), out["scalar"]), (6, np.int64, 1 + 2j))
        self.assertEqual((out["odd"].dtype, out["cube"].dtype, out["text"].tobytes()), (bool, np.float32, b"abc"))
        self.assertEqual((out.stats["steps"], out.sizes["W"]), (15, 4))

    def test_any_order_and_type_gives_the_same(self) -> None:
        grid = np.arange(48.0).reshape(6, 8)
        unaligned = np.zeros(grid.nbytes + 1, np.uint8)[1:].view(np.float64).reshape(grid.shape)
        unaligned[...] = grid
        others = [grid.astype(kind) for kind in ("f4", "f2", ">f8", "i8", ">i2", "u1", "c16", "longdouble")]
        views = [grid.T, grid[::-1, ::-2], grid[1:, 2:5], np.broadcast_to(grid[0], (3, 8)), unaligned, grid > 9]
        for given in [*others, *views, grid.tolist(), np.asfortranarray(grid)]:
            with self.subTest(given=given):
                before = np.array(given)
                self.assert_same(self.copied(grid=given)["grid"], 2 * before.real.astype(float))
                self.assert_same(given, before)
        cube = random_grid(4, 5, 6).astype(np.float32).transpose(1, 2, 0)[::-1, 1:]
        self.assert_same(self.copied(cube=cube)["cube"], cube)

    def test_values_that_do_not_fit_are_named(self) -> None:
        self.assert_refused("kinds: error: input counts: the array has the float64 value 2.5 at [1]", counts=[1, 2.5])
        self.assert_refused("value 9007199254740993 at [1, 0], which float64", grid=[[0], [2**53 + 1]])
        self.assert_refused("input counts: the array's type |O is not", counts=[None])
        self.assert_refused("input grid: the array has shape (2,), but the graph needs 2 axes", grid=[1, 2])
        self.assert_refused("masked cells", counts=np.ma.masked_equal([1, 2], 2))  # type: ignore[no-untyped-call]
        self.assert_refused("text is raw bytes", counts="123")
        self.assert_refused("the graph's struct holds (float64, int32)", bodies=np.zeros(2, "i4,f8"))

    def test_lists_text_and_structs(self) -> None:
        bodies = [(0.5, 7), (1.5, -8)]
        for given in (bodies, np.array(bodies, ">f8,>i4"), np.array(bodies[::-1], BODY)[::-1]):
            self.assertEqual(self.copied(bodies=given)["bodies"].tolist(), bodies)
        for text in ("é!", "é!".encode(), bytearray("é!".encode())):
            self.assertEqual(self.copied(text=text)["text"].tobytes(), "é!".encode())
        self.assertEqual(self.copied(scalar=3)["scalar"], 3)

    def test_empty_arrays(self) -> None:
        out = self.copied(grid=np.empty((0, 5)), counts=[], text="", bodies=[])
        self.assertEqual(
            (out["grid"].shape, out["odd"].shape, out["bodies"].shape, out["total"]), ((0, 5), (0,), (0,), 0)
        )

    def test_mapped_files(self) -> None:
        grid = random_grid(40, 40)
        np.save(self.folder / "in.npy", grid)
        target = np.memmap(self.folder / "out", np.float64, "w+", shape=grid.shape)
        self.heat.into(result=target)(initial=np.load(self.folder / "in.npy", mmap_mode="r"), T=3)
        target.flush()
        self.assert_same(np.fromfile(self.folder / "out").reshape(grid.shape), heated(grid, 3))

    def test_outputs_go_into_the_callers_arrays(self) -> None:
        grid = random_grid(9, 9)
        for target in (np.zeros((9, 9)), np.zeros((9, 9), order="F")):
            self.assertIs(self.heat.into(result=target)(initial=grid, T=2)["result"], target)
            self.assert_same(target, heated(grid, 2))
        wide = np.zeros((9, 18))
        self.heat.into(result=wide[::-1, ::2])(initial=grid, T=2)
        self.assert_same(wide[::-1, ::2], heated(grid, 2))
        self.assertFalse(wide[:, 1::2].any())
        for axes in ((0, 1), (1, 0)):
            both = grid.copy()
            self.heat.into(result=both.transpose(axes))(initial=both, T=1)
            self.assert_same(both.transpose(axes), heated(grid, 1))
        bodies = np.zeros(2, BODY)
        self.kinds.into(bodies=bodies)(**kinds_inputs())
        self.assert_same(bodies["mass"], [1.5, 2.5])

    def test_unfit_outputs_are_refused(self) -> None:
        for target, words in [
            (np.zeros((4, 4), np.float32), "of type float32, not float64"),
            (np.zeros((4, 5)), r"has shape \(4, 5\), but must have \(4, 4\)"),
            (np.broadcast_to(0.0, (4, 4)), "read-only"),
            ([], "must be a NumPy array"),
        ]:
            with self.assertRaisesRegex(cncc.Error, f"output result: .*{words}"):
                self.heat.into(result=target)(initial=np.ones((4, 4)))

    def test_a_dense_input_is_read_where_it_lies(self) -> None:
        """Its pages are never touched, and a copy's would be."""
        last = cncc.loads("param N; [double x : i]; env -> [x : 0..<N]; env <- [last @ x : N-1] else 0;")
        array = np.zeros(1 << 26)
        array[-1] = 7
        before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        self.assertEqual(last(x=array)["last"], 7)
        self.assertLess(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before, array.nbytes // 1024 // 4)


class Calls(WithGraphs):
    def test_repeated_calls_follow_their_arguments(self) -> None:
        for _ in range(2):
            for size, rounds, tile in [(n, t, tile) for n in (1, 4, 33) for t in (0, 1, 5) for tile in (None, 3)]:
                grid = np.random.default_rng().random((size, size))
                self.assert_same(self.heat.using(tile=tile)(initial=grid, T=rounds)["result"], heated(grid, rounds))
        self.assertEqual([self.copied(turn=turn)["turned"][0] for turn in (2, np.float32(0.5), 1j)], [2, 0.5, 1j])

    def test_options(self) -> None:
        tuned = self.heat.using(threads=2, tile=(2, 4, 8), trace=self.folder / "trace.json").using(align_tiles=True)
        self.assertEqual(tuned(initial=np.ones((20, 20)), T=6).stats["stages"][0]["tile"], [2, 4, 8])
        self.assertIn("traceEvents", json.loads((self.folder / "trace.json").read_text()))
        out = self.heat.using(tile={"relax": 5})(initial=np.ones((20, 20)), T=6)
        self.assertEqual(out.stats["stages"][0]["tile"], [5, 5, 5])
        with self.assertRaisesRegex(cncc.Error, "did you mean '--threads'"):
            self.heat.using(thread=2)(initial=[[1]])

    def test_wrong_arguments(self) -> None:
        self.assert_refused("no input or parameter 'count'; did you mean 'counts'?", count=[1])
        self.assert_refused("graph.into(total=array)", total=np.zeros(()))
        self.assert_refused("the input grid is missing", grid=None)
        self.assert_refused("the size N must be a whole number", N=-1)
        self.assert_refused("the parameter turn must be a number", turn="--help")
        self.assert_refused("the length of axis 0 must be N, where N = 7 (as given)", N=7)

    def test_a_failing_step_leaves_the_graph_usable(self) -> None:
        self.assert_refused("an unlucky count", counts=[5, -13, 2])
        self.assertEqual(self.copied(counts=[5, 13, 2])["total"], 20)

    def test_threads_call_at_once(self) -> None:
        grids = [np.random.default_rng(seed).random((30, 30)) for seed in range(40)]
        with ThreadPoolExecutor(4) as pool:
            results = list(pool.map(lambda grid: self.heat(initial=grid, T=20), grids))
        self.assert_same([out["result"] for out in results], [heated(grid, 20) for grid in grids])

    def test_ctrl_c_interrupts_a_run(self) -> None:
        """The timer's thread can send the signal only if the call has released the GIL. The run would be long."""
        signal.signal(signal.SIGINT, signal.default_int_handler)
        for plan in ("plain", "tiled"):
            with self.assertRaises(KeyboardInterrupt):
                threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
                self.heat.using(plan=plan)(initial=np.ones((500, 500)), T=10**7)
            self.assert_same(self.heat(initial=[[5]], T=1)["result"], [[1]])

    def test_ctrl_c_interrupts_one_long_loop_on_one_thread(self) -> None:
        graph = cncc.loads("""
            cpp { #include <csignal> }
            param N; [int done : i]; env <- [done : 0..<N];
            (work : i) where 0 <= i < N -> [done : i] { if (i == 0) std::raise(SIGINT); done = 1; }""")
        signal.signal(signal.SIGINT, signal.default_int_handler)
        done = np.zeros(100_000, np.int32)
        with self.assertRaises(KeyboardInterrupt):
            graph.using(threads=1).into(done=done)(N=done.size)
        self.assertEqual((done[0], done[-1]), (1, 0))

    def test_help_and_notebooks(self) -> None:
        self.assertRegex(pydoc.render_doc(self.heat), r"(?s)initial +float64\[N, N\].*T +size \(default 100\)")
        self.assertIn("Body(float64, int32)[B]", pydoc.render_doc(self.kinds))
        self.assertRegex(self.heat._repr_svg_() or "", "(?s)<svg.*relax")
        text = self.heat.using(ranks=4).explain(N=400)
        self.assertIn("4 ranks", text)
        self.assertEqual(repr(text), text)
        self.assertEqual(json.loads(self.heat.using(json=True).explain(initial=np.ones((4, 4))))["plan"], "plain")

    def test_ranks(self) -> None:
        self.assertIn("3 ranks agree", self.command(*MPIRUN, 3, sys.executable, Path(__file__).parent / "on_ranks.py"))


class Stopping(Test):
    HISTORY = np.outer([8, 3], [1, 1 / 2, 1 / 4, 1 / 8, 1 / 16])

    def test_outputs_have_the_shapes_at_which_the_run_stopped(self) -> None:
        """At the limit, the history would not fit in any memory."""
        halving = cncc.load(HALVING)
        for _ in range(2):
            out = halving(start=[8, 3])
            self.assertEqual((out.sizes, out.stats["stopped"]), ({"N": 2, "T": 4, "K": 2}, True))
            self.assert_same(out["history"], self.HISTORY)
        self.assert_same(halving(start=[8, 3], share=0.5)["last"], [0.5])
        self.assertEqual(halving(start=[])["history"].shape, (0, 2))
        self.assertIn("segments", halving.explain(N=100))

    def test_the_callers_array_is_filled_in_part_or_caps_the_limit(self) -> None:
        halving = cncc.load(HALVING)
        for room in (np.full((2, 9), -1.0), np.full((9, 2), -1.0).T):
            self.assert_same(halving.into(history=room)(start=[8, 3])["history"], self.HISTORY)
            self.assert_same(room, np.hstack([self.HISTORY, np.full((2, 4), -1)]))
        with self.assertWarnsRegex(RuntimeWarning, "reached its limit T = 2"):
            out = halving.into(history=np.zeros((2, 3)))(start=[8, 3])
        self.assertEqual((out.stats["stopped"], out["last"].tolist()), (False, [2, 0.75]))

    def test_ctrl_c_interrupts_the_search(self) -> None:
        halving = cncc.load(HALVING)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with self.assertRaises(KeyboardInterrupt):
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            halving(start=[np.inf])

    def test_a_type_can_be_defined(self) -> None:
        self.assertEqual(cncc.load(HALVING, define={"Real": "float"})(start=[8])["history"].dtype, np.float32)


class Loading(Test):
    SHIFT = """
        cpp {
        #include "shift.hpp"
        }
        param threads, _x = 0; param double a = 0; [double x : i]; [double y : i];
        env -> [a @ x : 0..<threads]; env <- [a @ y : 0..<threads];
        <cell : i> where 0 <= i < threads; <cell> :: (add);
        (add : i) <- [v @ x : i] -> [w @ y : i] { w = v + a + shift; }"""

    def test_an_edited_graph_runs_its_new_code(self) -> None:
        """Its names are also an option's and each other's."""
        (self.folder / "g.cnc").write_text(self.SHIFT)
        graphs = []
        for shift in (1, 2):
            (self.folder / "shift.hpp").write_text(f"inline double shift = {shift};\n")
            graphs.append(cncc.load(self.folder / "g.cnc").using(threads=2))
        self.assertEqual([graph({"a": [10]}, a=0.5, threads=1)["a"][0] for graph in graphs], [11.5, 12.5])

    def test_faults_have_the_commands_text(self) -> None:
        with self.assertRaisesRegex(cncc.Error, r"^mine\.cnc:1:\d+: error: .*\[missing-producer\]"):
            cncc.loads("param N; [int x : i]; env <- [x : 0..<N];", name="mine")
        with self.assertRaisesRegex(cncc.Error, "-absent.cnc"):
            cncc.load("-absent.cnc")

    def test_a_nan_can_be_trapped(self) -> None:
        text = "param double x; [double y]; env <- [y]; (root) -> [y] { y = sqrt(x); }"
        root = cncc.loads(text, trap_nan=True, debug=True)
        with self.assertRaisesRegex(cncc.Error, r"\(root\) wrote y = nan\n  at graph.cnc:1"):
            root(x=-1)
        self.assertEqual(root(x=4)["y"], 2)

    def test_warnings_are_pythons(self) -> None:
        with self.assertWarnsRegex(UserWarning, "unused-item") as caught:
            graph = cncc.loads("[int x]; [int y]; env -> [x]; env <- [x];")
        self.assertEqual((graph(x=4)["x"], Path(caught.filename).name), (4, "module_test.py"))


if __name__ == "__main__":
    unittest.main()
