"""Running the `cncc` command on a graph."""

import hashlib
import os
import subprocess
import tempfile
import warnings
from dataclasses import dataclass
from pathlib import Path

from ._error import Error
from ._library import Library

# A library is never unloaded, so a graph that has not changed is loaded only once.
_libraries: dict[bytes, Library] = {}


def compiler() -> Path:
    """A wheel has the command inside this package. A build tree and an installation have it further up."""
    here = Path(os.path.abspath(__file__))  # In a build tree the package is a link, which must not be followed.
    for folder in here.parents:
        if (command := folder / "bin/cncc").is_file():
            return command
    raise Error(f"there is no bin/cncc in or above {here.parent}; in a source tree, set PYTHONPATH=build/python")


def _scratch_folder() -> Path:
    """In the command's own cache, where code may be run. That is often not so for /tmp on a cluster."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("CNCC_CACHE") or caches / "cncc").absolute() / "cncc-python"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Error(f"cannot keep built graphs in '{folder}': {error.strerror}; set CNCC_CACHE elsewhere") from None
    return folder


@dataclass(frozen=True)
class Source:
    """A graph's file, or its text and a name for that."""

    path: str
    text: str | None
    options: tuple[str, ...]  # -I and -D.

    def build(self, options: list[str]) -> Library:
        with tempfile.TemporaryDirectory(dir=_scratch_folder()) as folder:
            path = Path(folder, "graph.so")
            if messages := self._run(["build", "--shared", f"--name={Library.NAME}", *options], path):
                warnings.warn(messages, stacklevel=4)
            digest = hashlib.sha256(path.read_bytes()).digest()
            if digest not in _libraries:
                _libraries[digest] = Library(path)
            return _libraries[digest]

    def picture(self) -> str:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "graph.svg")
            self._run(["graph"], path)
            return path.read_text(encoding="utf-8")

    def _file(self) -> str:
        """A text always gets the same path, by which the cache finds it again."""
        if self.text is None:
            return self.path
        contents = self.text.encode()
        path = _scratch_folder() / hashlib.sha256(contents).hexdigest()[:32] / self.path
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as folder:
                Path(folder, self.path).write_bytes(contents)
                Path(folder, self.path).replace(path)
        return str(path)

    def _run(self, words: list[str], output: Path) -> str:
        """Returns the command's warnings."""
        file = self._file()
        done = subprocess.run(
            [compiler(), *words, f"-o{output}", *self.options, "--", file],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        messages = done.stdout.decode(errors="replace").replace(file, self.path).rstrip()
        if done.returncode != 0:
            raise Error(messages or f"cncc ended with status {done.returncode}")
        return messages
