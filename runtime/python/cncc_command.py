"""The `cncc` command of a wheel. It is outside the package, since importing NumPy would slow every command."""

import importlib.util
import os
import signal
import sys
from pathlib import Path


def main() -> None:
    package = importlib.util.find_spec("cncc")
    assert package is not None and package.origin is not None
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    os.execv(Path(package.origin).parent / "bin/cncc", ["cncc", *sys.argv[1:]])
