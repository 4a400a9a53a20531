#!/usr/bin/env python3
"""Runs the four checks that need a real GPU: the acceptance graphs, and three speed targets."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
RUNS = 3


def output_of(*command: str | Path) -> str:
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if done.returncode != 0:
        sys.exit(f"exit status {done.returncode}: {' '.join(map(str, command))}")
    return done.stdout


def graph_seconds(cncc: Path, folder: Path, *arguments: str | Path) -> float:
    times = []
    for _ in range(RUNS):
        output_of(cncc, "run", *arguments, "--gpu", "--device=gpu", "--stats", folder / "stats.json")
        statistics = json.loads((folder / "stats.json").read_text())
        if statistics["gpu_steps"] != statistics["steps"]:
            sys.exit(f"{arguments[0]} did not run wholly on the GPU")
        times.append(float(statistics["seconds"]))
    return min(times)


def speed_targets(cncc: Path, size: int, steps: int, folder: Path) -> list[tuple[str, float, float, float]]:
    """Each with its seconds, those that it is compared with, and the least ratio of the two speeds."""
    heat = [str(ROOT / "examples/heat2d.cnc"), f"N={size}", f"T={steps}", "--in=initial=random", "--out=result=none"]
    gemm = ["linalg/gemm_blas.cnc", *(f"{name}={size}" for name in "MNK"), "--in=A=random", "--in=B=random"]
    resident = graph_seconds(cncc, folder, *heat)
    streamed = graph_seconds(cncc, folder, *heat, f"--device-memory={size * size * 8 // 4}")
    tiled = graph_seconds(cncc, folder, *gemm, "--out=C=none")

    rivals = folder / "rivals"
    options = ["-std=c++20", "-O3", "-arch=native", "-fmad=false", f"-I{ROOT}/runtime/include", "-lcublas"]
    output_of(os.environ.get("NVCC", "nvcc"), ROOT / "tests/gpu/rivals.cu", "-o", rivals, *options)
    plain = min(float(output_of(rivals, "heat", str(size), str(steps))) for _ in range(RUNS))
    one_call = min(float(output_of(rivals, "gemm", str(size))) for _ in range(RUNS))
    return [
        ("heat2d against a kernel for each step", resident, plain, 1.5),
        ("heat2d in a quarter of its array's memory, against itself", streamed, resident, 0.7),
        ("gemm against one cublasDgemm", tiled, one_call, 1.0),
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cncc", type=Path, default=ROOT / "build/bin/cncc")
    parser.add_argument("--acceptance", type=Path, default=ROOT.parent / "shared/acceptance/check.py")
    parser.add_argument("--size", type=int, default=16384)
    parser.add_argument("--steps", type=int, default=1000)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        targets = speed_targets(options.cncc, options.size, options.steps, Path(folder))
    found = options.acceptance.exists()
    accepted = found and subprocess.run([options.acceptance, "--gpu", "--cncc", options.cncc]).returncode == 0
    results = [(accepted, "the acceptance graphs" if found else f"{options.acceptance} is missing")]
    for name, own, other, least in targets:
        text = f"{name}: {own:.3f} s and {other:.3f} s, {other / own:.2f} times the speed, where {least} is wanted"
        results.append((other / own >= least, text))
    for passed, text in results:
        print("pass" if passed else "FAIL", text)
    return 0 if all(passed for passed, _ in results) else 1


if __name__ == "__main__":
    sys.exit(main())
