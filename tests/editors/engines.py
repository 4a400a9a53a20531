"""Each editor's own engine, run without a window on the plugins in editors/."""

import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]


def run(*command: str | Path, **environment: str) -> str:
    done = subprocess.run(
        command, env=os.environ | environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120
    )
    if done.returncode != 0:
        raise AssertionError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


class Engine(Protocol):
    def installed(self) -> bool: ...

    def classify(self, paths: Sequence[Path]) -> str:
        """The files, one after another, with a letter in place of each character."""


class VsCode:
    folder = ROOT / "editors/vscode"

    def installed(self) -> bool:
        return bool(shutil.which("node")) and (self.folder / "node_modules").is_dir()

    def classify(self, paths: Sequence[Path]) -> str:
        return run("node", self.folder / "test/classify.js", *paths)


class Vim:
    def __init__(self, program: str) -> None:
        self.program = program

    def installed(self) -> bool:
        return bool(shutil.which(self.program))

    def result_of(self, command: str, paths: Sequence[Path], compiler: str = "") -> str:
        """What the command writes to $RESULT."""
        setup = "let &runtimepath .= ',' . $PLUGIN | let g:cnc_compiler = $CNCC | filetype plugin indent on | syntax on"
        with tempfile.TemporaryDirectory() as folder:
            options = ["-u", "NORC", "-i", "NONE", "-N", "-n", "-es", "-V1", "--cmd", setup, "-c", command, "-c", "qa!"]
            places = {"RESULT": f"{folder}/result", "PLUGIN": str(ROOT / "editors/vim"), "TESTS": str(HERE)}
            run(self.program, *options, *paths, CNCC=compiler, HOME=folder, **places)
            return Path(places["RESULT"]).read_text()

    def classify(self, paths: Sequence[Path]) -> str:
        return self.result_of("source $TESTS/classify.vim", paths)

    def indent(self, path: Path) -> str:
        return self.result_of("execute 'normal gg=G' | write $RESULT", [path])


class Emacs:
    mode = ROOT / "editors/emacs/cnc-mode.el"

    def installed(self) -> bool:
        return bool(shutil.which("emacs"))

    def classify(self, paths: Sequence[Path]) -> str:
        return run("emacs", "-Q", "--batch", "-l", self.mode, "-l", HERE / "classify.el", *paths)

    def indent(self, path: Path) -> str:
        script = "(progn (indent-region (point-min) (point-max)) (princ (buffer-string)))"
        return run("emacs", "-Q", "--batch", "-l", self.mode, path, "--eval", script)
