#!/usr/bin/python3
"""Runs two ranks as separate hosts over TCP: their speed on a delayed link, the prediction for it, and a cut link."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from bench import ROOT, BenchmarkError, launcher, markdown_table, output_of
from hosts import two_hosts

# The graph, its input, its output and its sizes.
GRAPHS = [
    ("examples/heat2d", "initial", "result", ["N=4000", "T=100"]),
    ("examples/seidel2d", "initial", "result", ["N=2000", "T=50"]),
    ("tests/benchmarks/everyday/cg", "b", "x", ["N=2000", "T=50"]),
]


def speeds(cncc: Path, folder: Path, rounds: int) -> str:
    rows = []
    with two_hosts(folder, delay_ms=1) as hosts:
        calibrated = ["env", f"CNCC_CALIBRATION={folder}/calibration.json"]
        output_of([*hosts.prefix(), *calibrated, cncc, "calibrate", "--ranks", 2])
        for graph, given, made, sizes in GRAPHS:
            output_of([cncc, "build", ROOT / f"{graph}.cnc", "-o", folder / "program"])
            command = [folder / "program", *sizes, "--threads", 1, "--in", f"{given}=random"]
            settings = {"memory": ["env", "CNCC_CALIBRATION="], "link": [*hosts.prefix(), *calibrated]}
            seconds: dict[str, list[float]] = {name: [] for name in settings}
            for name in [*settings] * rounds:
                files = ["--out", f"{made}={folder}/{name}.npy", "--stats", folder / "stats.json"]
                output_of([*settings[name], *launcher(2), *command, *files])
                seconds[name].append(json.loads((folder / "stats.json").read_text())["seconds"])
            if (folder / "link.npy").read_bytes() != (folder / "memory.npy").read_bytes():
                raise BenchmarkError(f"{graph} gives other bits over the link")
            forecast = json.loads(output_of([*calibrated, *command, "--json", "--ranks", 2]))
            near, far = min(seconds["memory"]), min(seconds["link"])
            figures = [f"{near:.3f}", f"{far:.3f}", f"{near / far:.0%}", f"{forecast['predicted_seconds']:.3f}"]
            rows.append([" ".join([Path(graph).name, *sizes]), *figures, str(forecast["ranks_used"])])
    return markdown_table(["Seconds", "Shared memory", "1 ms each way", "Speed kept", "Predicted", "Ranks used"], rows)


def cut_link(cncc: Path, folder: Path, patience: int) -> str:
    output_of([cncc, "build", ROOT / "examples/heat2d.cnc", "-o", folder / "program"])
    result = folder / "result.npy"
    result.write_text("an earlier result")
    command = [str(folder / "program"), "N=2000", "T=1000000", "--in", "initial=random", "--out", f"result={result}"]
    with two_hosts(folder, delay_ms=1) as hosts:
        words = [*hosts.prefix(), *launcher(2), *command, "--link-timeout", str(patience)]
        with subprocess.Popen(words, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as run:
            time.sleep(4)
            hosts.cut()
            cut_at = time.monotonic()
            try:
                while hosts.runs(folder / "program") and time.monotonic() < cut_at + patience + 30:
                    time.sleep(0.1)
                ranks_seconds = time.monotonic() - cut_at
                if hosts.runs(folder / "program"):
                    raise BenchmarkError("a rank went on after the link was cut")
                errors = run.communicate(timeout=120)[1]
                seconds = time.monotonic() - cut_at
            finally:
                for process in hosts.processes():  # The second host's daemon may not know that the job is over.
                    os.kill(process, signal.SIGKILL)
    if run.returncode == 0 or "link" not in errors or result.read_text() != "an earlier result":
        raise BenchmarkError(f"the run ended with status {run.returncode} and {errors!r}, or changed its output")
    return (
        f"With --link-timeout {patience}, both ranks had ended {ranks_seconds:.1f} s after the cut. "
        f"mpirun ended after {seconds:.1f} s, with status {run.returncode}."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cncc", type=Path, default=ROOT / "build/bin/cncc")
    parser.add_argument("--rounds", type=int, default=5, help="with 0, only the link is cut")
    parser.add_argument("--link-timeout", type=int, default=10)
    options = parser.parse_args()
    try:
        if options.rounds > 0:
            with tempfile.TemporaryDirectory() as folder:
                print(speeds(options.cncc.resolve(), Path(folder), options.rounds), end="\n\n", flush=True)
        with tempfile.TemporaryDirectory() as folder:
            print(cut_link(options.cncc.resolve(), Path(folder), options.link_timeout))
    except BenchmarkError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
